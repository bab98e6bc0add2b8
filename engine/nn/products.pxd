cdef extern from "nn/products.h" nogil:
    const long BLOCK, PANEL, GROUP
    void add_product(float *out, const float *a, const float *panels, long rows, long depth, long width)
    void add_sparse_product(float *out, const float *a, const float *panels, long rows, long depth, long width)
    void add_rectified(float *logits, const float *hidden, const float *second, long rows, long width, long outputs)
    float exp_nonpositive(float x)
