#include "quadriga/core/comm/exchange.hpp"

#include "quadriga/core/comm/detail/check_mpi.hpp"
#include "quadriga/core/comm/traffic.hpp"

namespace quadriga {
namespace {

using detail::check_mpi;

void post_receive(Communicator const& comm, std::vector<MPI_Request>& requests, char* data, Index bytes, int peer) {
  detail::in_pieces(bytes, [&](Index first, int count) {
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

void Exchange::start_bytes(void const* send, Partition const& outgoing, void* receive, Partition const& incoming,
                           Index size) {
  Communicator const& comm = context_->comm();
  int const rank = comm.rank();
  pending_ = {};
  if (comm.size() > 1) {
    char* const out = landing(send, outgoing.total() * size, send_buffer_);
    char* const in = landing(receive, incoming.total() * size, receive_buffer_);
    move(out, send, 0, outgoing.first(rank) * size);
    move(out, send, outgoing.first(rank + 1) * size, outgoing.total() * size);
    context_->exec().fence();
    for (int step = 1; step < comm.size(); ++step) {
      int const from = (rank + comm.size() - step) % comm.size(), to = (rank + step) % comm.size();
      post_receive(comm, requests_, in + incoming.first(from) * size, incoming.count(from) * size, from);
      post_send(comm, requests_, out + outgoing.first(to) * size, outgoing.count(to) * size, to);
    }
    pending_ = {receive, in, incoming.first(rank) * size, incoming.first(rank + 1) * size, incoming.total() * size};
  }
  copy_bytes(context_->exec(), static_cast<char*>(receive) + incoming.first(rank) * size,
             static_cast<char const*>(send) + outgoing.first(rank) * size, outgoing.count(rank) * size);
}

void Exchange::finish() {
  if (requests_.empty()) return;
  check_mpi(MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE), "MPI_Waitall");
  requests_.clear();
  move(pending_.device, pending_.staged, 0, pending_.own_first);
  move(pending_.device, pending_.staged, pending_.own_end, pending_.end);
}

void Exchange::all_gather_bytes(void* whole, Partition const& shares, Index size) {
  Communicator const& comm = context_->comm();
  if (comm.size() == 1) return;
  int const rank = comm.rank();
  char* const staged = landing(whole, shares.total() * size, receive_buffer_);
  pending_ = {whole, staged, shares.first(rank) * size, shares.first(rank + 1) * size, shares.total() * size};
  move(staged, whole, pending_.own_first, pending_.own_end);
  context_->exec().fence();
  for (int step = 1; step < comm.size(); ++step) {
    int const from = (rank + comm.size() - step) % comm.size(), to = (rank + step) % comm.size();
    post_receive(comm, requests_, staged + shares.first(from) * size, shares.count(from) * size, from);
    post_send(comm, requests_, staged + pending_.own_first, shares.count(rank) * size, to);
  }
  finish();
}

}  // namespace quadriga
