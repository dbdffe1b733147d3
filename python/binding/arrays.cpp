#include "python/binding/arrays.hpp"

#include <cstring>

#include "quadriga/core/runtime/memory.hpp"

namespace quadriga::python {
namespace {

Array new_array(bool on_gpu, Element element, std::vector<Index> shape) {
  if (!on_gpu && !runs_on_host) return new_host_array(element, std::move(shape));
  Array array{nullptr, element, std::move(shape), on_gpu};
  auto const memory = std::make_shared<Vector<char>>(allocate<char>("quadriga::python::result"_label, array.bytes()));
  array.data = memory->data();
  array.owner = disposable(memory);
  return array;
}

}  // namespace

Array new_host_array(Element element, std::vector<Index> shape) {
  Array array{nullptr, element, std::move(shape)};
  array.owner = std::shared_ptr<std::byte[]>(new std::byte[array.bytes()]);
  array.data = array.owner.get();
  return array;
}

Array new_result(Call const& call, Element element, std::vector<Index> shape) {
  double bytes = static_cast<double>(bytes_of(element));
  for (Index const extent : shape) bytes *= static_cast<double>(extent);
  bool const on_gpu = call.arguments.on_gpu;
  require_memory(call.context, {on_gpu ? bytes : 0, (on_gpu ? 0 : bytes) + (call.splits() ? bytes : 0)}, "the result");
  return new_array(on_gpu, element, std::move(shape));
}

Array renewed(Call const& call, Array earlier, Element element, std::vector<Index> shape) {
  if (earlier.owner.use_count() == 1 && earlier.element == element && earlier.shape == shape &&
      earlier.on_gpu == call.arguments.on_gpu)
    return earlier;
  return new_array(call.arguments.on_gpu, element, std::move(shape));
}

void clear(Exec const& exec, Array const& array) {
  if (array.on_gpu) return zero_bytes(exec, array.data, array.bytes());
  if (array.bytes() > 0) std::memset(array.data, 0, array.bytes());
}

// As integers, the sum of a word and zeros is that word, whatever it stands for.
void merge_ranks(Context const& context, Array const& array) {
  if (context.ranks() == 1) return;
  std::vector<std::uint64_t> words(ceil_div(array.bytes(), sizeof(std::uint64_t)));
  copy_bytes(context.exec(), words.data(), array.data, array.bytes());
  context.exec().fence();
  context.comm().all_reduce(std::span(words), Reduce::sum);
  copy_bytes(context.exec(), array.data, words.data(), array.bytes());
  context.exec().fence();
}

}  // namespace quadriga::python
