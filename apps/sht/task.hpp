// What a command does to each entry of a batch, and the one way in which every batch goes through the device.
#pragma once

#include <cmath>
#include <complex>
#include <span>
#include <type_traits>
#include <vector>

#include "apps/sht/pictures.hpp"
#include "apps/sht/request.hpp"
#include "quadriga/core/runtime/scalar.hpp"
#include "quadriga/core/sphere/batch_stream.hpp"
#include "quadriga/core/sphere/transform.hpp"
#include "quadriga/core/sphere/verify/direct_sum.hpp"
#include "quadriga/io/sphere/results.hpp"

namespace quadriga::app::sht {

/// This rank's parts of some neighbouring entries on the device. Each array has the same number of doubles for each.
struct Chunk {
  Index first, count;
  Vector<double> inputs, kept, outputs;  ///< What is kept lies between the two, and is there to be inspected.

  /// Its entries [from, from + some).
  [[nodiscard]] Chunk part(Index from, Index some) const;
};

/// The doubles in this rank's part of one entry's map, and of its coefficients.
struct ShareSizes {
  ShareSizes(Context const& context, io::SkyLayout const& layout);

  Index map, alm;
};

inline Vector<sphere::Complex> as_complex(Vector<double> const& values) { return viewed_as<sphere::Complex>(values); }

template <class Double>
auto as_complex(std::span<Double> values) {
  using Standard = std::conditional_t<std::is_const_v<Double>, std::complex<double> const, std::complex<double>>;
  return std::span(reinterpret_cast<Standard*>(values.data()), values.size() / 2);
}

/// Host copies. Collective.
[[nodiscard]] std::vector<double> fetch(Context const& context, Vector<double> const& values);
[[nodiscard]] std::vector<std::complex<double>> fetch(Context const& context, Vector<sphere::Complex> const& values);

/// The checks of a layout's fields.
[[nodiscard]] sphere::DirectSum direct_sum(Job& job, io::SkyLayout const& layout);

/// What a batch has shown so far. It is the same on every rank, and all is double, as a checkpoint keeps it.
struct Tally {
  double iterations = 0, unconverged = 0, residual = 0;  ///< The worst of any analysis.
  double unseen_pixels = 0;
  double monopole = NAN;           ///< Of the first map.
  double deviation = 0;            ///< The largest of a simulated sky's spectra.
  double verified = 0, error = 0;  ///< How many entries were, and the largest.
};

/// Every call is collective.
class Task {
 public:
  struct Shape {
    io::SkyLayout layout;
    Index input_size, kept_size, output_size;  ///< Doubles of one entry on this rank.
    bool loads;                                ///< There is a file to read.

    [[nodiscard]] sphere::BatchShape in_chunks_of(Index chunk) const {
      return {layout.entries(), chunk, input_size, output_size};
    }
  };

  virtual ~Task() = default;

  [[nodiscard]] virtual Shape shape() const = 0;

  /// Of the plans for computing `group` entries together.
  [[nodiscard]] virtual MemoryNeed memory_need(Index group) const = 0;
  virtual void plan(Index group) = 0;

  virtual void load(Index /*entry*/, std::span<double> /*input*/) {}

  /// Draws the inputs that are random, and turns the others into what compute() takes.
  virtual void prepare(Chunk const& /*chunk*/) {}

  /// Takes up to a group of entries, and may be given them again. `progress` counts within them.
  virtual void compute(Chunk const& group, Progress const& progress) = 0;

  /// As sphere::Transform::measure(), for all of the task's transforms.
  virtual void measure(sphere::TransformCosts* costs) = 0;

  /// Sees each group once, after it is computed.
  virtual void inspect(Chunk const& /*group*/) {}

  /// What direct sums make of one entry, and the most that they may.
  [[nodiscard]] virtual double error(Chunk const& entry) = 0;
  [[nodiscard]] virtual double tolerance() const = 0;

  /// Last of all, turns the outputs into what is stored.
  virtual void finish(Chunk const& /*chunk*/) {}

  /// By default the outputs are maps of the shape's layout.
  virtual void create(io::ResultFile& file) const { io::create_maps(file, shape().layout); }
  [[nodiscard]] virtual std::vector<std::string> datasets() const { return {"map"}; }  ///< That store() fills.
  virtual void store(Context const& context, io::ResultFile& file, Index entry, std::span<double const> output) const {
    io::store_map(context, file, shape().layout, entry, output);
  }
  [[nodiscard]] virtual Drawn draw(Job& job, std::string const& title, std::span<double const> output) const {
    return draw_maps(job, shape().layout.grid, title, component_names(shape().layout.components), output,
                     sphere::Seen::from_inside);
  }

  /// Adds to the summary, at the end.
  virtual void report() {}

  Tally tally;
};

/// Plans, reads, computes, verifies, writes and reports. A batch that does not fit on the device goes in chunks.
void run_task(Job& job, Request const& request, Task& task);

}  // namespace quadriga::app::sht
