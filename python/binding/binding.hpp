// The programs' commands, on arrays in memory. This side knows nothing of Python, and the module nothing of Kokkos or
// MPI. Any thread may call it, and the threads take turns.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace quadriga::python {

enum class Element { int32, int64, float64, complex128 };

[[nodiscard]] constexpr std::int64_t bytes_of(Element element) {
  return element == Element::int32 ? 4 : element == Element::complex128 ? 16 : 8;
}

/// Contiguous, in C order.
struct Array {
  void* data = nullptr;
  Element element = Element::float64;
  std::vector<std::int64_t> shape = {};
  bool on_gpu = false;
  std::shared_ptr<void> owner = {};  ///< Null if the caller lends the memory. Any thread may drop it at any time.

  [[nodiscard]] std::int64_t size() const {
    return std::reduce(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
  }
  [[nodiscard]] std::int64_t bytes() const { return size() * bytes_of(element); }
};

template <class T>
using Named = std::map<std::string, T>;

/// What it returns is lent until the next call of any function. It throws if the caller's code has failed.
using Function = std::function<std::optional<Array>(Named<Array> const&)>;

/// Each kind of Task says which names it takes.
struct Arguments {
  Named<std::vector<std::string>> options;  ///< By the programs' names, without the dashes in front.
  Named<Array> arrays;
  Named<std::vector<std::string>> texts;
  Named<std::int64_t> counts;
  Named<Function> functions;
  bool local = false;   ///< Each rank gives and gets its own part of an array, and not the whole.
  bool on_gpu = false;  ///< Where results, and the arguments of functions, are wanted.
  std::function<bool()> is_interrupted;
};

/// A Context. Every task stays with the one on which it first ran.
class Ranks;

/// Something that takes steps, and keeps what they set up.
class Task;

struct Answer {
  Named<Array> arrays;
  Named<std::vector<std::string>> texts;
  Named<std::int64_t> counts;
  std::function<nlohmann::ordered_json()> summary;
  std::vector<std::string> warnings;  ///< Among the notes: why the goal was missed, and those that say they warn.
  std::shared_ptr<Task> task;         ///< One that the step has made.
};

/// As InputError. Any other exception is a failure of the system, or follows from that of a function.
class BadInput : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Where kernels run: the kind of device as DLPack numbers it, and on a GPU the device and the stream.
struct Place {
  int device_type = 1, device = 0;
  std::optional<std::uintptr_t> stream = {};
};

/// Of a communicator, by Fortran's handle, or else of this process alone. The first call starts MPI if nobody has, and
/// Kokkos: on `device`, or else on a GPU for each rank of a communicator, or else on the current one. Collective.
[[nodiscard]] std::shared_ptr<Ranks> make_ranks(std::optional<int> communicator, std::optional<int> device);
[[nodiscard]] Place place_of(Ranks const& ranks);

/// "solver", "graph", "sky", "plan" or "search".
[[nodiscard]] std::shared_ptr<Task> make_task(std::string const& kind);

/// The device has finished when it returns. Collective.
[[nodiscard]] Answer run(std::shared_ptr<Ranks> const& ranks, Task& task, std::string const& step,
                         Arguments const& arguments);

struct OptionHelp {
  std::string name, type, help, default_text;
};

[[nodiscard]] std::vector<OptionHelp> options_of(std::string const& kind, std::string const& step);

[[nodiscard]] std::string version();
[[nodiscard]] std::string backend();

/// As the process ends. Whatever is still alive is then never freed.
void shut_down() noexcept;

}  // namespace quadriga::python
