// Between the row offsets of CSR and the row indices of COO, on one rank. Columns and values are the same in both.
// (Offset, Row) is (int32, int32), (int64, int32) or (int64, int64).
#pragma once

#include "quadriga/core/device/workspace.hpp"

namespace quadriga::sparse {

/// Sets rows[k] = first_row + r for each k in [offsets[r], offsets[r + 1]). The offsets rise from 0 to rows.size().
/// The work is linear in rows plus entries, and evenly spread however long or short the rows are. Asynchronous.
template <class Offset, class Row>
void csr_to_coo(Exec const& exec, Vector<Offset> const& offsets, Vector<Row> const& rows, Index first_row,
                device::Workspace& workspace);

/// The inverse: `rows` ascend, and lie in [first_row, first_row + offsets.size() - 1). Linear too. Asynchronous.
template <class Offset, class Row>
void coo_to_csr(Exec const& exec, Vector<Row> const& rows, Vector<Offset> const& offsets, Index first_row,
                device::Workspace& workspace);

/// The same two with a workspace of their own. They wait for the device.
template <class Offset, class Row>
void csr_to_coo(Exec const& exec, Vector<Offset> const& offsets, Vector<Row> const& rows, Index first_row = 0) {
  device::Workspace workspace;
  csr_to_coo(exec, offsets, rows, first_row, workspace);
  exec.fence();
}

template <class Offset, class Row>
void coo_to_csr(Exec const& exec, Vector<Row> const& rows, Vector<Offset> const& offsets, Index first_row = 0) {
  device::Workspace workspace;
  coo_to_csr(exec, rows, offsets, first_row, workspace);
  exec.fence();
}

}  // namespace quadriga::sparse
