#include "quadriga/core/runtime/communicator.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "quadriga/core/comm/detail/check_mpi.hpp"
#include "quadriga/core/comm/traffic.hpp"

namespace quadriga {
namespace {

using detail::check_mpi;

MPI_Comm duplicate(MPI_Comm ranks) {
  MPI_Comm copy = MPI_COMM_NULL;
  check_mpi(MPI_Comm_dup(ranks, &copy), "MPI_Comm_dup");
  return copy;
}

template <class T>
MPI_Datatype datatype() {
  if constexpr (std::is_floating_point_v<T>) return sizeof(T) == 4 ? MPI_FLOAT : MPI_DOUBLE;
  if constexpr (std::is_signed_v<T>) return sizeof(T) == 4 ? MPI_INT32_T : MPI_INT64_T;
  return sizeof(T) == 4 ? MPI_UINT32_T : MPI_UINT64_T;
}

template <class T, Reduce How>
MPI_Op own_operation() {
  auto const combine = [](void* from, void* into, int* count, MPI_Datatype*) {
    for (int i = 0; i < *count; ++i) {
      T const other = static_cast<T*>(from)[i];
      T& own = static_cast<T*>(into)[i];
      own = How == Reduce::min ? std::min(own, other) : std::max(own, other);
    }
  };
  static MPI_Op made = MPI_OP_NULL;
  if (made == MPI_OP_NULL) check_mpi(MPI_Op_create(combine, 1, &made), "MPI_Op_create");
  return made;
}

template <class T>
MPI_Op operation(Reduce how) {
  if (how == Reduce::sum) return MPI_SUM;
  if constexpr (std::is_unsigned_v<T>) {
    // MPI_MIN and MPI_MAX of MPICH 4.0 compare unsigned numbers as signed ones.
    return how == Reduce::min ? own_operation<T, Reduce::min>() : own_operation<T, Reduce::max>();
  }
  return how == Reduce::min ? MPI_MIN : MPI_MAX;
}

}  // namespace

Communicator::Communicator(MPI_Comm ranks) : Communicator(duplicate(ranks), Adopt{}) {}

Communicator::Communicator(MPI_Comm owned, Adopt) : handle_(owned) {
  check_mpi(MPI_Comm_set_errhandler(handle_, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
  check_mpi(MPI_Comm_rank(handle_, &rank_), "MPI_Comm_rank");
  check_mpi(MPI_Comm_size(handle_, &size_), "MPI_Comm_size");
}

Communicator::~Communicator() { MPI_Comm_free(&handle_); }

Communicator Communicator::node() const {
  MPI_Comm shared = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split_type(handle_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &shared), "MPI_Comm_split_type");
  return {shared, Adopt{}};
}

void Communicator::barrier() const {
  if (size_ == 1) return;
  detail::count_collective(0, 0);
  check_mpi(MPI_Barrier(handle_), "MPI_Barrier");
}

template <class T>
void Communicator::all_reduce(std::span<T> values, Reduce how) const {
  if (size_ == 1) return;
  Index const bytes = std::ssize(std::as_bytes(values));
  detail::count_collective(bytes, bytes);
  detail::in_pieces(std::ssize(values), [&](Index first, int count) {
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, values.data() + first, count, datatype<T>(), operation<T>(how), handle_),
              "MPI_Allreduce");
  });
}

template void Communicator::all_reduce(std::span<float>, Reduce) const;
template void Communicator::all_reduce(std::span<double>, Reduce) const;
template void Communicator::all_reduce(std::span<std::int32_t>, Reduce) const;
template void Communicator::all_reduce(std::span<std::uint32_t>, Reduce) const;
template void Communicator::all_reduce(std::span<std::int64_t>, Reduce) const;
template void Communicator::all_reduce(std::span<std::uint64_t>, Reduce) const;

void Communicator::all_gather_bytes(void const* value, void* values, int bytes) const {
  if (size_ == 1) {
    std::memcpy(values, value, bytes);
  } else {
    detail::count_collective(bytes, Index{bytes} * (size_ - 1));
    check_mpi(MPI_Allgather(value, bytes, MPI_BYTE, values, bytes, MPI_BYTE, handle_), "MPI_Allgather");
  }
}

void Communicator::sum_while(std::span<double> values, std::function<void()> const& work) const {
  if (size_ == 1) return work();
  Index const bytes = std::ssize(std::as_bytes(values));
  detail::count_collective(bytes, bytes);
  MPI_Request request = MPI_REQUEST_NULL;
  check_mpi(MPI_Iallreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, MPI_SUM, handle_,
                           &request),
            "MPI_Iallreduce");
  work();
  check_mpi(MPI_Wait(&request, MPI_STATUS_IGNORE), "MPI_Wait");
}

Partition Communicator::incoming(Partition const& outgoing, Index* all_elements) const {
  if (all_elements != nullptr) *all_elements = outgoing.total();
  if (size_ == 1) return outgoing;
  using Told = std::array<Index, 2>;               // The elements for one rank, and for all.
  std::vector<Told> sent(size_), received(size_);  // In place, Open MPI would take a step for each rank.
  for (int peer = 0; peer < size_; ++peer) sent[peer] = {outgoing.count(peer), outgoing.total()};
  detail::count_collective(size_ * Index{sizeof(Told)}, size_ * Index{sizeof(Told)});
  check_mpi(MPI_Alltoall(sent.data(), 2, MPI_INT64_T, received.data(), 2, MPI_INT64_T, handle_), "MPI_Alltoall");
  std::vector<Index> counts(size_);
  Index total = 0;
  for (int peer = 0; peer < size_; ++peer) {
    counts[peer] = received[peer][0];
    total += received[peer][1];
  }
  if (all_elements != nullptr) *all_elements = total;
  return Partition::from_counts(counts);
}

void Communicator::all_to_all_bytes(void const* send, Partition const& outgoing, void* receive,
                                    Partition const& arriving, Index size) const {
  auto const in_bytes = [&](Partition const& parts) {
    std::array<std::vector<int>, 2> counts_and_firsts;
    for (int peer = 0; peer < size_; ++peer) {
      counts_and_firsts[0].push_back(static_cast<int>(parts.count(peer) * size));
      counts_and_firsts[1].push_back(static_cast<int>(parts.first(peer) * size));
    }
    return counts_and_firsts;
  };
  auto const sent = in_bytes(outgoing), received = in_bytes(arriving);
  if (size_ > 1) detail::count_collective(outgoing.total() * size, arriving.total() * size);
  char nothing = 0;  // MPICH refuses two buffers at one address, even a null one.
  check_mpi(MPI_Alltoallv(send != nullptr ? send : &nothing, sent[0].data(), sent[1].data(), MPI_BYTE, receive,
                          received[0].data(), received[1].data(), MPI_BYTE, handle_),
            "MPI_Alltoallv");
}

void Communicator::broadcast_bytes(std::span<std::byte> bytes, int root) const {
  if (size_ == 1) return;
  detail::count_collective(rank_ == root ? std::ssize(bytes) : 0, rank_ == root ? 0 : std::ssize(bytes));
  detail::in_pieces(std::ssize(bytes), [&](Index first, int count) {
    check_mpi(MPI_Bcast(bytes.data() + first, count, MPI_BYTE, root, handle_), "MPI_Bcast");
  });
}

void Communicator::broadcast(std::string& text, int root) const {
  std::size_t length = text.size();
  broadcast(std::span(&length, 1), root);
  text.resize(length);
  broadcast(std::span<char>(text), root);
}

std::optional<Failure> Communicator::first_failure(std::optional<Failure> const& own) const {
  int const first = all_reduce(own ? rank_ : size_, Reduce::min);
  if (first == size_) return std::nullopt;
  Failure failure = own.value_or(Failure{});
  broadcast(std::span(&failure.bad_input, 1), first);
  broadcast(failure.message, first);
  return failure;
}

}  // namespace quadriga
