import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from genepipe.core._hashing import Numbering


@given(st.lists(st.lists(st.integers(0, 300) | st.integers(0, 2**64 - 1), max_size=200), max_size=4))
def test_the_hash_table_numbers_keys_as_a_dict_does(rounds):
    table, plain = Numbering(), {}
    for keys in rounds:
        new = [place for place, key in enumerate(keys) if key not in plain and plain.setdefault(key, len(plain)) >= 0]
        numbers, firsts = table.number(np.array(keys, np.uint64))
        assert (numbers.tolist(), firsts.tolist()) == ([plain[key] for key in keys], new)
