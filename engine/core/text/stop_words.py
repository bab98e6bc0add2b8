"""Words that are never part of a name's edge. Stored models depend on this list through `chunk_head`."""

STOP_WORDS = frozenset(
    "a an the this that these those its their our both each all any some no not of in on at to by for from with "  # noqa: SIM905
    "without into onto as than via between among within during after before through and or but nor if whether "
    "which who whose when where while whereas because is are was were be been being has have had do does did can "
    "could may might will would should we it they also".split()
)
