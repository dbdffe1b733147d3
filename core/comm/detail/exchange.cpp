#include "quadriga/core/comm/exchange.hpp"

#include <algorithm>
#include <utility>

#include "quadriga/core/comm/detail/check_mpi.hpp"
#include "quadriga/core/comm/traffic.hpp"

namespace quadriga {
namespace {

using detail::check_mpi;

void post_receive(Communicator const& comm, std::vector<MPI_Request>& requests, char* data, Index bytes, int peer) {
  detail::in_pieces(bytes, [&](Index first, int count) {
    detail::count_receipt(count);
    check_mpi(MPI_Irecv(data + first, count, MPI_BYTE, peer, 0, comm.handle(), &requests.emplace_back()), "MPI_Irecv");
  });
}

void post_send(Communicator const& comm, std::vector<MPI_Request>& requests, char const* data, Index bytes, int peer) {
  detail::in_pieces(bytes, [&](Index first, int count) {
    detail::count_message(count);
    check_mpi(MPI_Isend(data + first, count, MPI_BYTE, peer, 0, comm.handle(), &requests.emplace_back()), "MPI_Isend");
  });
}

}  // namespace

char* Exchange::landing(void const* device, Index bytes, PinnedVector<char>& buffer) {
  if (context_->mpi_reads_device()) return static_cast<char*>(const_cast<void*>(device));
  if (length(buffer) < bytes) context_->exec().fence();  // An earlier copy may still read the old buffer.
  grow(buffer, "quadriga::comm::message_buffer"_label, bytes);
  return buffer.data();
}

void Exchange::move(void* to, void const* from, Index first, Index end) {
  if (to == from) return;
  copy_bytes(context_->exec(), static_cast<char*>(to) + first, static_cast<char const*>(from) + first, end - first);
}

void Exchange::start_bytes(void const* send, void* receive, Schedule const& schedule, Index size, bool collective) {
  auto const& [sends, receives] = schedule;
  pending_ = {};
  if (collective ? context_->ranks() > 1 : !sends.messages.empty() || !receives.messages.empty()) {
    pending_ = {&schedule,
                size,
                landing(send, sends.total * size, send_buffer_),
                landing(receive, receives.total * size, receive_buffer_),
                receive,
                collective};
    move(pending_.out, send, 0, sends.own.first * size);
    move(pending_.out, send, (sends.own.first + sends.own.count) * size, sends.total * size);
    if (!packed_) packed_ = make_event();
    packed_->record(context_->exec());
    // The host's kernels are done once launched, so there the messages have to leave before the next ones.
    if (runs_on_host && !collective) post_messages();
  }
  copy_bytes(context_->exec(), static_cast<char*>(receive) + receives.own.first * size,
             static_cast<char const*>(send) + sends.own.first * size, sends.own.count * size);
}

void Exchange::post_messages() {
  Communicator const& comm = context_->comm();
  Index const size = pending_.size;
  packed_->wait();
  for (auto const& [peer, first, count] : pending_.schedule->receives.messages) {
    post_receive(comm, requests_, pending_.in + first * size, count * size, peer);
  }
  for (auto const& [peer, first, count] : pending_.schedule->sends.messages) {
    post_send(comm, requests_, pending_.out + first * size, count * size, peer);
  }
}

void Exchange::call_all_to_all() {
  Communicator const& comm = context_->comm();
  auto const& [sends, receives] = *pending_.schedule;
  std::size_t const ranks = comm.size();
  counts_.assign(2 * ranks, 0);
  displacements_.assign(2 * ranks, 0);
  for (Schedule::Side const* const side : {&sends, &receives}) {
    for (auto const& [peer, first, count] : side->messages) {
      std::size_t const at = (side == &sends ? 0 : ranks) + peer;
      counts_[at] = static_cast<int>(count);
      displacements_[at] = static_cast<int>(first);
      (side == &sends ? detail::count_message : detail::count_receipt)(count * pending_.size);
    }
  }
  MPI_Datatype element = MPI_DATATYPE_NULL;
  check_mpi(MPI_Type_contiguous(static_cast<int>(pending_.size), MPI_BYTE, &element), "MPI_Type_contiguous");
  check_mpi(MPI_Type_commit(&element), "MPI_Type_commit");
  packed_->wait();
  // Two arrays without elements may have one address, and MPICH refuses that.
  char nothing[2]{};
  int const status = MPI_Alltoallv(sends.total > 0 ? pending_.out : &nothing[0], counts_.data(), displacements_.data(),
                                   element, receives.total > 0 ? pending_.in : &nothing[1], &counts_[ranks],
                                   &displacements_[ranks], element, comm.handle());
  MPI_Type_free(&element);
  check_mpi(status, "MPI_Alltoallv");
}

void Exchange::finish() {
  if (pending_.schedule == nullptr) return;
  if (pending_.collective) {
    call_all_to_all();
  } else if (!runs_on_host) {
    post_messages();
  }
  check_mpi(MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE), "MPI_Waitall");
  requests_.clear();
  Schedule::Side const& receives = std::exchange(pending_.schedule, nullptr)->receives;
  Index const size = pending_.size;
  move(pending_.receive, pending_.in, 0, receives.own.first * size);
  move(pending_.receive, pending_.in, (receives.own.first + receives.own.count) * size, receives.total * size);
}

void Exchange::all_gather_bytes(void* whole, Partition const& shares, Index size) {
  Communicator const& comm = context_->comm();
  if (comm.size() == 1) return;
  Index const bytes = shares.total() * size;
  Index const own_first = shares.first(comm.rank()) * size, own_end = shares.first(comm.rank() + 1) * size;
  char* const staged = landing(whole, bytes, receive_buffer_);
  move(staged, whole, own_first, own_end);
  context_->exec().fence();
  detail::count_collective(own_end - own_first, bytes - (own_end - own_first));
  counts_.resize(comm.size());
  displacements_.resize(comm.size());
  detail::in_pieces(bytes, [&](Index first, int count) {
    auto const border = [&](int rank) { return int(std::clamp<Index>(shares.first(rank) * size - first, 0, count)); };
    for (int rank = 0; rank < comm.size(); ++rank) {
      displacements_[rank] = border(rank);
      counts_[rank] = border(rank + 1) - border(rank);
    }
    check_mpi(MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, staged + first, counts_.data(), displacements_.data(), MPI_BYTE,
                             comm.handle()),
              "MPI_Allgatherv");
  });
  move(whole, staged, 0, own_first);
  move(whole, staged, own_end, bytes);
}

}  // namespace quadriga
