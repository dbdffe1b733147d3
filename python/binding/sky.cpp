// The task "sky", each of whose steps is a command of quadriga-sht. It takes the arrays "input" and "input2", whose
// first axis is the entries, and those of open_sky(). Coefficients come with the counts "lmax" and "mmax" of their own
// band. Each dataset that it gives has the axes (entry, plane, ...).
#include "apps/sht/report.hpp"
#include "python/binding/sky_parts.hpp"
#include "python/binding/sky_request.hpp"
#include "quadriga/io/matrix/device_items.hpp"
#include "quadriga/io/sphere/derived_fields.hpp"

namespace quadriga::python {
namespace {

using sphere::Operation;

/// What each entry's output has so many planes of.
struct Dataset {
  std::string name;
  Index planes;
  SkyPart part;
  Array array = {};
};

std::vector<Dataset> datasets_of(Call& call, app::sht::Opened const& opened) {
  io::SkyLayout const& layout = opened.result;
  Index const components = layout.components.count();
  auto const derived = [&](std::vector<io::DerivedField> const& fields, bool has_energy = false) {
    SkyPart const pixels(call.context, layout.grid, layout.ordering);
    std::vector<Dataset> datasets;
    datasets.reserve(fields.size() + 1);
    for (io::DerivedField const& field : fields) datasets.push_back({field.name, 1, pixels});
    if (has_energy) datasets.push_back({"kinetic_energy", 1, SkyPart(layout.band.lmax() + 1)});
    return datasets;
  };
  switch (opened.options.operation) {
    case Operation::adjoint:
    case Operation::analysis:
    case Operation::rotate_coefficients:
    case Operation::evaluate_adjoint:
      return {{"alm", components, {call.context, layout.band, layout.band}}};
    case Operation::spectrum: {
      std::vector<std::string>& names = call.answer.texts["spectra"];
      for (auto const& one : sphere::spectra_of(layout.components, opened.data.inputs.size() > 1))
        names.push_back(one.name);
      std::vector<double> const degrees = layout.degrees();
      call.datasets().write_whole("ell", {std::ssize(degrees)}, degrees);
      return {{"cl", std::ssize(names), SkyPart(std::ssize(degrees))}};
    }
    case Operation::evaluate:
      return {{"values", components, {call.context, opened.points}}};
    case Operation::wind:
      return derived(io::helmholtz_fields("", opened.options.wind_parts), opened.options.wind_energy);
    case Operation::inverse_wind:
      return derived(io::wind_components(""));
    case Operation::gradient:
      return derived(io::gradient_components(""));
    default:
      return {{"map", components, {call.context, layout.grid, layout.ordering}}};
  }
}

/// A map may have NaN for a pixel without data.
bool has_bad_number(Exec const& exec, Vector<double> const& numbers, bool is_map) {
  return io::find_first(
             exec, length(numbers),
             KOKKOS_LAMBDA(Index i) { return is_map ? math::isinf(numbers(i)) : !math::isfinite(numbers(i)); })
      .has_value();
}

sphere::PipelineData::Input reader_of(Call& call, app::sht::Opened const& opened, std::string const& name,
                                      Index planes) {
  Array const& array = call.array(name);
  io::SkyLayout const& layout = opened.layout;
  bool const of_values = opened.options.operation == Operation::evaluate_adjoint,
             is_map = !of_values && !call.count("lmax");
  SkyPart const part = is_map ? SkyPart(call.context, layout.grid, layout.ordering)
                       : of_values
                           ? SkyPart(call.context, opened.points)
                           : SkyPart(call.context, {*call.count("lmax"), call.count("mmax").value()}, layout.band);
  if (array.size() != layout.entries() * planes * part.whole() || array.element != part.element()) {
    throw InputError("a field has " + std::to_string(array.size() / layout.entries() / planes) + " values, but " +
                     (of_values ? "the points are " : layout.grid.name() + " has ") + std::to_string(part.whole()));
  }
  return [&call, &array, part, planes, is_map](Index entry, std::span<double> values) {
    Vector<double> const own(values.data(), values.size());
    part.take(call.exec, array, entry * planes, own);
    if (!call.context.comm().any(has_bad_number(call.exec, own, is_map))) return;
    throw InputError(is_map ? "a pixel of map " + std::to_string(entry) +
                                  " is infinite; mark a pixel that has no data with NaN or UNSEEN"
                            : "a number of entry " + std::to_string(entry) + " is not finite");
  };
}

void connect_inputs(Call& call, app::sht::Opened& opened) {
  auto& inputs = opened.data.inputs;
  inputs.clear();
  bool const is_wind = opened.options.operation == Operation::wind;
  for (char const* const name : {"input", "input2"}) {
    if (call.find(name) != nullptr)
      inputs.push_back(reader_of(call, opened, name, is_wind ? 1 : opened.layout.components.count()));
  }
  if (!is_wind) return;
  inputs = {[u = inputs.at(0), v = inputs.at(1)](Index entry, std::span<double> values) {
    u(entry, values.first(values.size() / 2));
    v(entry, values.last(values.size() / 2));
  }};
}

/// With the axes (spectrum, bin, the sky's spectrum, degree). A rank has some of the degrees.
Array windows_of(Call& call, sphere::Pipeline const& pipeline, io::SkyLayout const& layout) {
  Index const count = std::ssize(call.answer.texts["spectra"]), bins = layout.bins->count(),
              degrees = layout.band.lmax() + 1;
  Partition const columns = Partition::even(degrees, call.context.ranks());
  Index const first = columns.first(call.context.rank()), own = columns.count(call.context.rank());
  Array windows = new_host_array(Element::float64, {count, bins, count, degrees});
  clear(call.exec, windows);
  for (Index pair = 0; pair < count * count; ++pair) {
    std::vector<double> const rows = pipeline.window(pair / count, pair % count);
    for (Index bin = 0; bin < bins; ++bin) {
      std::copy_n(rows.begin() + bin * own, own,
                  static_cast<double*>(
                      item_at(windows, ((pair / count * bins + bin) * count + pair % count) * degrees + first)));
    }
  }
  merge_ranks(call.context, windows);
  return windows;
}

class SkyTask final : public Task {
 public:
  std::vector<std::string> define(std::string const& step, app::Options& options) override {
    command_ = sky_command(step);
    command_->define(options);
    return {"fields", "scalars", "precision"};
  }

  void run(std::string const& /*step*/, Call& call) override {
    app::Job& job = call.job;
    app::sht::Request const& request = command_->request();
    app::sht::Opened opened = job.read([&] { return open_sky(call, request); });
    if (request.operation == Operation::rotate && call.count("lmax")) {
      if (opened.data.mask || request.remove_monopole || !request.ring_weights.empty() || request.fill)
        throw InputError("masks, weights, --fill and --remove-monopole do not apply to coefficients");
      opened.options.operation = Operation::rotate_coefficients;
    }
    connect_inputs(call, opened);
    std::vector<Dataset> datasets = datasets_of(call, opened);
    Index const entries = opened.layout.entries();
    for (Dataset& dataset : datasets) {
      std::vector<Index> shape{entries, dataset.planes};
      shape.insert(shape.end(), dataset.part.shape().begin(), dataset.part.shape().end());
      call.answer.arrays[dataset.name] = dataset.array = new_result(call, dataset.part.element(), shape);
    }
    opened.data.on_device = true;
    opened.data.output = [&](Index entry, std::span<double const> values) {
      for (Dataset const& dataset : datasets) {
        Index const size = dataset.planes * dataset.part.own_doubles();
        dataset.part.put(call.exec, ConstVector<double>(values.data(), size), dataset.array, entry * dataset.planes,
                         dataset.planes);
        values = values.subspan(size);
      }
    };
    auto pipeline = job.setup([&] {
      return sphere::Pipeline(call.context, opened.layout.grid, opened.layout.band, std::move(opened.data),
                              opened.options);
    });
    app::sht::report_layout(job, opened);
    sphere::PipelineResult const& result =
        pipeline.run({job.progress("percent"), [&] { return call.context.comm().any(call.is_interrupted()); }});
    if (result.done < entries) return;
    for (Dataset const& dataset : datasets) {
      if (dataset.part.is_split()) merge_ranks(call.context, dataset.array);
    }
    if (opened.result.bins && call.count("windows"))
      call.answer.arrays["windows"] = windows_of(call, pipeline, opened.result);
    app::sht::report_result(job, request, opened, result, pipeline.chunk());
  }

 private:
  std::unique_ptr<app::sht::RequestCommand> command_;
};

}  // namespace

std::shared_ptr<Task> make_sky() { return std::make_shared<SkyTask>(); }

}  // namespace quadriga::python
