"""Sparse matrices of SciPy, CuPy and PyTorch, as the arrays that they are made of."""

from typing import Any, NamedTuple

from ._arrays import Array, is_tensor, library_of
from ._call import Call


class Sparse(NamedTuple):
    shape: tuple[int, ...]
    form: str  # "indptr" for CSR, or "row" for COO.
    rows: Array
    indices: Array
    data: Array

    def add_to(self, call: Call, name: str, dtype: str | None = None) -> None:
        if len(self.shape) != 2:
            raise ValueError(f"{name}: has the shape {self.shape}, and a matrix has two axes")
        narrow = library_of(self.rows).is_int32(self.rows) and library_of(self.indices).is_int32(self.indices)
        call.counts[name + ".rows"], call.counts[name + ".columns"] = self.shape
        call.add(name + ".data", self.data, dtype, name)
        call.add(f"{name}.{self.form}", self.rows, "int32" if narrow else "int64", name)
        call.add(name + ".indices", self.indices, "int32" if narrow else "int64", name)


def _of_torch(matrix: Any) -> Sparse | None:
    layout, shape = str(matrix.layout), tuple(matrix.shape)
    if layout == "torch.strided":
        return None
    matrix = matrix.detach()
    if layout == "torch.sparse_csr":
        return Sparse(shape, "indptr", matrix.crow_indices(), matrix.col_indices(), matrix.values())
    if layout != "torch.sparse_coo":
        raise ValueError(f"a sparse tensor must be in CSR or COO, and not {layout}")
    indices = matrix._indices()
    return Sparse(shape, "row", indices[0], indices[-1], matrix._values())


def as_sparse(matrix: Any) -> Sparse | None:
    """None unless it is a sparse matrix. The values keep their order."""
    if is_tensor(matrix):
        return _of_torch(matrix)
    if not hasattr(matrix, "tocoo"):
        return None
    if matrix.format == "csr":
        return Sparse(matrix.shape, "indptr", matrix.indptr, matrix.indices, matrix.data)
    if matrix.format in ("csc", "bsr"):
        # The conversion would trust these, and write out of bounds.
        offsets = library_of(matrix.indptr).to_numpy(matrix.indptr)
        rises = len(offsets) > 0 and offsets[0] == 0 and (offsets[1:] >= offsets[:-1]).all()
        if not rises or offsets[-1] > len(matrix.indices):
            raise ValueError("the offsets of a sparse matrix must rise from 0 to the number of its entries")
        if matrix.format == "csc" and len(offsets) != matrix.shape[1] + 1:
            raise ValueError(f"a sparse matrix has {len(offsets)} offsets for {matrix.shape[1]} columns")
    entries = matrix.tocoo()
    return Sparse(entries.shape, "row", entries.row, entries.col, entries.data)
