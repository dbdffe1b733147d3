#include "python/module/exchange.hpp"

#include <dlpack/dlpack.h>

#include <algorithm>
#include <array>

namespace quadriga::python {
namespace {

namespace py = pybind11;

struct Spelling {
  Element element;
  DLDataTypeCode code;
  char const* format;  ///< Of the buffer protocol.
};

constexpr std::array spellings{Spelling{Element::int32, kDLInt, "i"}, Spelling{Element::int64, kDLInt, "l"},
                               Spelling{Element::float64, kDLFloat, "d"},
                               Spelling{Element::complex128, kDLComplex, "Zd"}, Spelling{Element::int64, kDLInt, "q"}};

Spelling const& spelling_of(Element element) { return *std::ranges::find(spellings, element, &Spelling::element); }

template <class Matches>
Element element_where(Matches const& matches) {
  auto const* const found = std::ranges::find_if(spellings, matches);
  if (found == spellings.end()) throw BadInput("an array must hold int32, int64, float64 or complex128");
  return found->element;
}

/// `strides` are in units of which an item has `step`.
template <class Stride>
void require_contiguous(Array const& array, Stride const* strides, std::int64_t step) {
  for (auto axis = std::ssize(array.shape) - 1; axis >= 0 && strides != nullptr && array.size() > 0;
       step *= array.shape[axis--]) {
    if (array.shape[axis] > 1 && strides[axis] != step) throw BadInput("an array must be contiguous");
  }
}

Loan borrow_buffer(py::handle source) {
  py::memoryview view(py::reinterpret_borrow<py::object>(source));
  Py_buffer const& buffer = *PyMemoryView_GET_BUFFER(view.ptr());
  Element const element = element_where([&](Spelling const& one) {
    return std::string_view(buffer.format) == one.format && buffer.itemsize == bytes_of(one.element);
  });
  Array array{buffer.buf, element, {buffer.shape, buffer.shape + buffer.ndim}};
  require_contiguous(array, buffer.strides, buffer.itemsize);
  return {std::move(array), std::move(view)};
}

/// The capsule stays unconsumed, and so releases its tensor when it dies.
Loan borrow_tensor(py::handle capsule, Place const& place) {
  DLTensor const& tensor = static_cast<DLManagedTensor*>(PyCapsule_GetPointer(capsule.ptr(), "dltensor"))->dl_tensor;
  Element const element = element_where([&](Spelling const& one) {
    return tensor.dtype.code == one.code && tensor.dtype.bits == 8 * bytes_of(one.element) && tensor.dtype.lanes == 1;
  });
  int const type = tensor.device.device_type == kDLCUDAManaged ? kDLCUDA : tensor.device.device_type;
  bool const on_gpu = type != kDLCPU && type != kDLCUDAHost && type != kDLROCMHost;
  if (on_gpu && type != place.device_type)
    throw BadInput("an array is on a device that this build of Quadriga, for " + backend() + ", cannot read");
  if (on_gpu && tensor.device.device_id != place.device) {
    throw BadInput("an array is on GPU " + std::to_string(tensor.device.device_id) +
                   ", but this process has started Quadriga on GPU " + std::to_string(place.device));
  }
  Array array{static_cast<char*>(tensor.data) + tensor.byte_offset,
              element,
              {tensor.shape, tensor.shape + tensor.ndim},
              on_gpu};
  require_contiguous(array, tensor.strides, 1);
  if (tensor.data == nullptr && array.size() > 0) throw BadInput("an array has no memory");
  return {std::move(array), py::reinterpret_borrow<py::object>(capsule)};
}

std::vector<std::int64_t> strides_of(Array const& array, std::int64_t step) {
  std::vector<std::int64_t> strides(array.shape.size());
  for (auto axis = std::ssize(strides) - 1; axis >= 0; step *= std::max<std::int64_t>(array.shape[axis--], 1))
    strides[axis] = step;
  return strides;
}

}  // namespace

Loan borrow(py::handle source, Place const& place) {
  return PyCapsule_IsValid(source.ptr(), "dltensor") != 0 ? borrow_tensor(source, place) : borrow_buffer(source);
}

py::buffer_info Gift::buffer() const {
  static std::array<double, 2> nothing;  // An empty array may have no address, and a buffer needs one.
  // The binding of the buffer protocol cannot throw, so an array on a GPU shows the host an empty one.
  if (array.on_gpu) return {nothing.data(), 0};
  std::int64_t const bytes = bytes_of(array.element);
  return {array.size() > 0 ? array.data : nothing.data(),
          bytes,
          spelling_of(array.element).format,
          std::ssize(array.shape),
          array.shape,
          strides_of(array, bytes)};
}

std::pair<int, int> Gift::device() const {
  return array.on_gpu ? std::pair(place.device_type, place.device) : std::pair(int{kDLCPU}, 0);
}

py::capsule Gift::capsule() const {
  struct Export {
    Array array;
    std::vector<std::int64_t> strides;
    DLManagedTensor managed = {};
  };
  auto held = std::make_unique<Export>(Export{array, strides_of(array, 1)});
  held->managed = {{array.data,
                    {static_cast<DLDeviceType>(device().first), device().second},
                    static_cast<int>(array.shape.size()),
                    {static_cast<std::uint8_t>(spelling_of(array.element).code),
                     static_cast<std::uint8_t>(8 * bytes_of(array.element)), 1},
                    held->array.shape.data(),
                    held->strides.data(),
                    0},
                   held.get(),
                   [](DLManagedTensor* tensor) { delete static_cast<Export*>(tensor->manager_ctx); }};
  // A consumer renames the capsule, and then calls the deleter itself.
  py::capsule made(&held->managed, "dltensor", [](PyObject* dying) {
    if (PyCapsule_IsValid(dying, "dltensor") == 0) return;
    auto* const tensor = static_cast<DLManagedTensor*>(PyCapsule_GetPointer(dying, "dltensor"));
    tensor->deleter(tensor);
  });
  std::ignore = held.release();
  return made;
}

}  // namespace quadriga::python
