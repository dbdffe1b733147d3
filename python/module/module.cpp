// quadriga._native: the binding's functions, with the GIL released. _native.pyi has their signatures.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "python/module/exchange.hpp"

namespace quadriga::python {
namespace {

namespace py = pybind11;

/// A failure of the system, or one that follows from an exception on another rank.
class Failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Once the interpreter has begun to end, it ends any other thread that wants the GIL by unwinding its stack. The
/// library's objects on that stack would then be destroyed out of turn, so the thread waits for the end instead.
template <class Work>
auto or_wait_for_exit(Work const& work) noexcept {
  try {
    return work();
  } catch (...) {
    while (true) pause();
  }
}

/// Work with the GIL released, from which Python may be called. The first exception of Python's is the one that counts.
class Released {
 public:
  template <class Work>
  void run(Work const& work) {
    std::optional<std::pair<bool, std::string>> failure;
    state_ = PyEval_SaveThread();
    try {
      work();
    } catch (std::exception const& error) {
      failure = {dynamic_cast<BadInput const*>(&error) != nullptr, error.what()};
    }
    take_gil();
    if (raised_) std::rethrow_exception(raised_);
    if (!failure) return;
    // A message may quote bytes of a file that are not UTF-8.
    auto const text = py::bytes(failure->second).attr("decode")("utf-8", "replace").cast<std::string>();
    failure->first ? throw BadInput(text) : throw Failure(text);
  }

  /// Returns whether all calls so far have gone well.
  template <class Work>
  bool call_python(Work const& work) {
    if (raised_) return false;
    take_gil();
    try {
      work();
    } catch (std::exception const&) {
      raised_ = std::current_exception();
    }
    state_ = PyEval_SaveThread();
    return !raised_;
  }

 private:
  void take_gil() {
    or_wait_for_exit([&] { PyEval_RestoreThread(state_); });
  }

  PyThreadState* state_ = nullptr;
  std::exception_ptr raised_;
};

struct RanksHandle {
  std::shared_ptr<Ranks> ranks;
  Place place;
};

struct TaskHandle {
  std::shared_ptr<Task> task;
};

/// Arguments, and the objects of Python that they refer to.
struct Request {
  RanksHandle ranks;
  Arguments arguments;
  Named<py::object> functions;
  std::vector<py::object> keepers;
};

struct Reply {
  Answer answer;
  Place place;
};

py::str to_text(std::string const& bytes) {
  return py::reinterpret_steal<py::str>(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "replace"));
}

py::object to_python(nlohmann::ordered_json const& value) {
  if (value.is_object()) {
    py::dict made;
    for (auto const& [key, item] : value.items()) made[to_text(key)] = to_python(item);
    return made;
  }
  if (value.is_array()) {
    py::list made;
    for (auto const& item : value) made.append(to_python(item));
    return made;
  }
  if (value.is_string()) return to_text(value.get_ref<std::string const&>());
  if (value.is_boolean()) return py::bool_(value.get<bool>());
  if (value.is_number_integer()) return py::int_(value.get<std::int64_t>());
  return value.is_null() ? py::object(py::none()) : py::float_(value.get<double>());
}

py::dict gifts_of(Named<Array> const& arrays, Place const& place) {
  py::dict gifts;
  for (auto const& [name, array] : arrays) gifts[name.c_str()] = Gift{array, place};
  return gifts;
}

Request make_request(RanksHandle const& ranks, Named<std::vector<std::string>> options, py::dict const& arrays,
                     Named<std::vector<std::string>> texts, Named<std::int64_t> counts, Named<py::object> functions,
                     bool local, bool on_gpu) {
  Request request{ranks,
                  {std::move(options), {}, std::move(texts), std::move(counts), {}, local, on_gpu, {}},
                  std::move(functions),
                  {}};
  if (on_gpu && !ranks.place.stream)
    throw BadInput("this build of Quadriga, for " + backend() + ", cannot share arrays on a GPU");
  for (auto const& [name, source] : arrays) {
    Loan loan = borrow(source, ranks.place);
    request.arguments.arrays[name.cast<std::string>()] = std::move(loan.array);
    request.keepers.push_back(std::move(loan.keeper));
  }
  return request;
}

Reply run_request(Request& request, TaskHandle const& task, std::string const& step) {
  Released released;
  py::object last_result;
  Place const& place = request.ranks.place;
  Arguments arguments = std::move(request.arguments);
  for (auto const& named : request.functions) {
    arguments.functions[named.first] = [&, function = named.second.ptr()](Named<Array> const& given) {
      std::optional<Array> result;
      bool const succeeded = released.call_python([&] {
        last_result = py::object();
        py::dict const keywords = gifts_of(given, place);
        py::tuple const none;
        auto const returned = py::reinterpret_steal<py::object>(
            or_wait_for_exit([&] { return PyObject_Call(function, none.ptr(), keywords.ptr()); }));
        if (!returned) throw py::error_already_set();
        if (returned.is_none()) return;
        Loan loan = borrow(returned, place);
        result = std::move(loan.array);
        last_result = std::move(loan.keeper);
      });
      if (!succeeded) throw Failure("a function has raised an exception");
      return result;
    };
  }
  arguments.is_interrupted = [&] {
    return !released.call_python([] {
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    });
  };
  Reply reply{{}, place};
  released.run([&] { reply.answer = run(request.ranks.ranks, *task.task, step, arguments); });
  return reply;
}

RanksHandle start(std::optional<int> communicator, std::optional<int> device) {
  RanksHandle handle;
  Released().run([&] { handle.ranks = make_ranks(communicator, device); });
  handle.place = place_of(*handle.ranks);
  return handle;
}

py::list list_options(std::string const& kind, std::string const& step) {
  py::list all;
  for (auto const& [name, type, help, usual] : options_of(kind, step))
    all.append(py::make_tuple(name, type, help, usual));
  return all;
}

void define_module(py::module_& module) {
  if (Py_AtExit(shut_down) != 0) throw py::import_error("Python has no room for another function to call at its exit");
  py::register_local_exception<Failure>(module, "Failure", PyExc_RuntimeError);
  py::register_local_exception_translator([](std::exception_ptr error) {  // NOLINT(performance-unnecessary-value-param)
    try {
      std::rethrow_exception(error);  // NOLINT(performance-unnecessary-value-param)
    } catch (BadInput const& bad) {
      PyErr_SetString(PyExc_ValueError, bad.what());
    }
  });
  module.attr("version") = version();
  module.attr("backend") = backend();
  module.def("options", list_options);

  py::class_<Gift>(module, "Array", py::buffer_protocol(), py::module_local())
      .def_buffer(&Gift::buffer)
      .def("__dlpack__", [](Gift const& gift, py::args const&, py::kwargs const&) { return gift.capsule(); })
      .def("__dlpack_device__", &Gift::device)
      .def_property_readonly("on_gpu", [](Gift const& gift) { return gift.array.on_gpu; });
  py::class_<RanksHandle>(module, "Ranks", py::module_local())
      .def(py::init(&start))
      .def_property_readonly("stream", [](RanksHandle const& handle) { return handle.place.stream; });
  py::class_<TaskHandle>(module, "Task", py::module_local()).def(py::init([](std::string const& kind) {
    return TaskHandle{make_task(kind)};
  }));
  py::class_<Reply>(module, "Answer", py::module_local())
      .def("arrays", [](Reply const& reply) { return gifts_of(reply.answer.arrays, reply.place); })
      .def("texts", [](Reply const& reply) { return reply.answer.texts; })
      .def("counts", [](Reply const& reply) { return reply.answer.counts; })
      .def("warnings", [](Reply const& reply) { return to_python(reply.answer.warnings); })
      .def("task",
           [](Reply const& reply) {
             return reply.answer.task ? std::optional(TaskHandle{reply.answer.task}) : std::nullopt;
           })
      .def("summary", [](Reply const& reply) { return to_python(reply.answer.summary()); });
  py::class_<Request>(module, "Request", py::module_local()).def(py::init(&make_request)).def("run", run_request);
}

}  // namespace
}  // namespace quadriga::python

PYBIND11_MODULE(_native, module) { quadriga::python::define_module(module); }
