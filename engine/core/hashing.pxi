from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

cdef extern from "core/hashing.h" nogil:
    const uint64_t HASH_SEED
    ctypedef struct KeyTable:
        const uint32_t *directory
        const uint32_t *fingerprints
        int shift
    void __builtin_prefetch(const void *address)
    uint64_t absorb(uint64_t state, uint64_t value)
    int64_t find_key(const KeyTable *table, uint64_t key)
    void find_keys(const KeyTable *table, const uint64_t *keys, int32_t *positions, int64_t count)


cdef inline KeyTable key_table(object index):
    """A view of a `KeyIndex`, which has checked its arrays and must outlive the view."""
    cdef const uint32_t[::1] directory = index.directory, fingerprints = index.fingerprints
    return KeyTable(&directory[0], &fingerprints[0], index.shift)
