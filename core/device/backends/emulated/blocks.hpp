// A GPU's blocks on one CPU thread, with warps of QUADRIGA_EMULATED_WARP lanes, for testing kernels without a GPU.
// Each thread of a block is a fiber, which runs until it has to wait for the others. So a missing barrier shows as a
// wrong result, and a barrier that some threads never reach as an error.
#pragma once

#include <ucontext.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "quadriga/core/device/backends/shape.hpp"
#include "quadriga/core/runtime/error.hpp"
#include "quadriga/core/runtime/kernel.hpp"

namespace quadriga::device::backend {

inline constexpr int warp_size = QUADRIGA_EMULATED_WARP;
inline constexpr bool can_sync_grid = false;
using LaneMask = std::conditional_t<(warp_size > 32), std::uint64_t, std::uint32_t>;

inline Index multiprocessors(Exec const& /*exec*/) { return 2; }

/// The threads of one block.
class Fibers {
 public:
  explicit Fibers(int threads) : fibers_(threads), warps_(threads / warp_size) {}

  void run(std::string const& label, std::function<void(int)> const& body) {
    running() = this;
    body_ = &body;
    block_ = {static_cast<int>(fibers_.size())};
    for (Barrier& warp : warps_) warp = {warp_size};
    for (Fiber& fiber : fibers_) {
      getcontext(&fiber.context);
      fiber.context.uc_stack = {fiber.stack->data(), 0, fiber.stack->size()};
      fiber.context.uc_link = &scheduler_;
      fiber.done = false;
      makecontext(
          &fiber.context, [] { running()->run_current(); }, 0);
    }
    while (block_.members > 0) {
      Index const events_before = events_;
      for (current_ = 0; current_ < std::ssize(fibers_); ++current_) {
        if (!fibers_[current_].done) swapcontext(&scheduler_, &fibers_[current_].context);
      }
      if (events_ == events_before) throw SystemError(label + ": threads wait for others that never come");
    }
  }

  void sync_block() { wait(block_); }
  void sync_warp() { wait(warps_[current_ / warp_size]); }

  /// The words that all lanes of this warp give.
  std::array<std::uint64_t, warp_size> gather(std::uint64_t word) {
    fibers_[current_].word = word;
    sync_warp();
    std::array<std::uint64_t, warp_size> words{};
    for (int lane = 0; lane < warp_size; ++lane) words[lane] = fibers_[current_ / warp_size * warp_size + lane].word;
    sync_warp();
    return words;
  }

 private:
  using Stack = std::array<char, 1 << 17>;
  struct Fiber {
    ucontext_t context{};
    std::unique_ptr<Stack> stack = std::make_unique_for_overwrite<Stack>();
    std::uint64_t word = 0;
    bool done = false;
  };
  struct Barrier {
    int members = 0, arrived = 0, round = 0;
  };

  static Fibers*& running() {
    static Fibers* fibers = nullptr;
    return fibers;
  }

  /// As on a GPU, a block's barrier does not wait for threads that have ended.
  void run_current() {
    (*body_)(current_);
    fibers_[current_].done = true;
    --block_.members;
    ++events_;
  }

  void wait(Barrier& barrier) {
    int const round = barrier.round, self = current_;
    ++barrier.arrived;
    ++events_;
    while (barrier.round == round && barrier.arrived < barrier.members)
      swapcontext(&fibers_[self].context, &scheduler_);
    if (barrier.round == round) barrier = {barrier.members, 0, round + 1};
  }

  std::vector<Fiber> fibers_;
  std::vector<Barrier> warps_;
  Barrier block_;
  ucontext_t scheduler_{};
  std::function<void(int)> const* body_ = nullptr;
  int current_ = 0;
  Index events_ = 0;
};

struct Block {
  Index index, count;
  int thread, threads;
  Fibers* fibers;

  void sync() const { fibers->sync_block(); }
  void sync_grid() const {}
  void sync_warp() const { fibers->sync_warp(); }

  [[nodiscard]] LaneMask ballot(bool condition) const {
    LaneMask votes = 0;
    for (std::uint64_t const vote : fibers->gather(LaneMask{condition} << thread % warp_size)) votes |= vote;
    return votes;
  }

  template <class Word>
  [[nodiscard]] Word shuffle(Word word, int lane) const {
    return static_cast<Word>(fibers->gather(word).at(lane));
  }

  template <class Word>
  [[nodiscard]] Word shuffle_xor(Word word, int mask) const {
    return shuffle(word, thread % warp_size ^ mask);
  }
};

template <class Shared, int MaxThreads, int MinBlocks, class Kernel>
void launch(Exec const& /*exec*/, std::string const& label, Shape const& shape, Kernel const& kernel) {
  auto const threads = static_cast<int>(round_up(shape.threads, warp_size));
  if (threads > MaxThreads) throw SystemError(label + ": has more threads than its launch bounds allow");
  Fibers fibers(threads);
  struct Memory {
    Shared shared;
  };
  auto const memory = std::make_unique<Memory>();
  for (Index index = 0; index < shape.blocks; ++index) {
    std::memset(static_cast<void*>(memory.get()), 0xff, sizeof(Shared));  // A kernel may not count on what it finds.
    fibers.run(label, [&](int thread) {
      kernel(Block{index, shape.blocks, thread, threads, &fibers}, memory->shared);
    });
  }
}

template <class Kernel>
void for_each(Exec const& exec, std::string const& label, Index count, Kernel const& kernel) {
  Kokkos::parallel_for(label, range(exec, count), kernel);
}

}  // namespace quadriga::device::backend
