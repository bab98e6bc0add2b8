"""Mentions as the maps of `jsonl`."""


def mention_records(mentions):
    """A field after `ids` is there only if it has something to say."""
    cdef list records = []
    cdef dict record
    for m in mentions:
        record = {"start": m.start, "end": m.end, "text": m.text, "type": m.type, "score": m.score, "ids": list(m.ids)}
        for name in ("symbol", "id_score", "taxon", "family", "gene"):
            value = getattr(m, name)
            if value is not None and value is not False:
                record[name] = value
        if m.meta:
            record["meta"] = m.meta
        records.append(record)
    return records
