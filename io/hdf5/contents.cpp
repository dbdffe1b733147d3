#include "quadriga/io/hdf5/contents.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "quadriga/io/hdf5/library.hpp"
#include "quadriga/io/hdf5/reader.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::io {
namespace {

using DatasetList = std::vector<std::string>;

/// Older results have no list. Each holds some of the datasets in one of these.
std::vector<DatasetList> unlisted_results() {
  std::vector<DatasetList> lists{{"x", "residual_history"},
                                 {"matrix"},
                                 {"vertex_id", "indptr", "indices", "data"},
                                 {"vertex_id", "row", "col", "data"},
                                 {"vertex_id", "depth", "parent"},
                                 {"vertex_id", "centrality", "sources"},
                                 {"root", "seconds", "edges"},
                                 {"batch_N/seeds", "batch_N/layer_N/src", "batch_N/layer_N/dst",
                                  "batch_N/layer_N/edge_id", "batch_N/layer_N/weight"},
                                 {"map", "theta"},
                                 {"alm"},
                                 {"cl/TT", "cl/EE", "cl/BB", "cl/TE", "cl/TB", "cl/EB", "cl/ET", "cl/BT", "cl/BE"},
                                 {"vorticity", "divergence", "streamfunction", "potential", "latitude", "longitude"},
                                 {"best_point", "best_value", "history", "standard_errors", "covariance", "fitted",
                                  "residuals", "optimum", "rotation"}};
  for (char const* values : {"distance", "score", "component", "triangles", "lcc", "label", "core", "part"}) {
    lists.push_back({std::string("vertex_id"), std::string(values)});
  }
  return lists;
}

bool is_result(Hdf5Object const& group) { return group.has_attribute("quadriga_version"); }

bool is_checkpoint(Hdf5Object const& group) { return is_result(group) && group.has_attribute("problem"); }

/// The lists of which a result must fit one.
std::vector<DatasetList> lists_of(Hdf5Object const& result) {
  auto const stored = result.text_attribute("datasets");
  if (!stored) return unlisted_results();
  std::vector<DatasetList> lists(1);
  for (auto const& name : nlohmann::json::parse(*stored, nullptr, false)) {
    if (name.is_string()) lists[0].push_back(name.get<std::string>());
  }
  return lists;
}

/// The paths of the groups and datasets below `group`: one for each listed name, and no more than `most`.
std::map<std::string, std::string> paths_below(Location const& group, detail::Handle const& object, std::size_t most) {
  std::map<std::string, std::string> paths;
  detail::reading(group, [&] {
    detail::visit_links(object, [&](char const* path) {
      paths.try_emplace(listed_name(path), path);
      return paths.size() < most;
    });
  });
  return paths;
}

/// Those that are neither on the list nor on the way to one that is.
std::vector<std::string> paths_outside(DatasetList const& list, std::map<std::string, std::string> const& paths) {
  std::vector<std::string> outside;
  for (auto const& path : paths) {
    auto const leads_to = [&](std::string const& name) { return (name + "/").starts_with(path.first + "/"); };
    if (std::ranges::none_of(list, leads_to)) outside.push_back(path.second);
  }
  return outside;
}

}  // namespace

std::string listed_name(std::string_view path) {
  std::string name;
  for (std::size_t at = 0; at < path.size(); ++at) {
    name += path[at];
    if (path[at] != '_') continue;
    std::size_t const end = std::min(path.find_first_not_of("0123456789", at + 1), path.size());
    if (end == at + 1 || (end < path.size() && path[end] != '/')) continue;
    name += 'N';
    at = end - 1;
  }
  return name;
}

std::optional<std::string> other_hdf5_contents(Location const& target) {
  constexpr std::size_t most_names = 1000;
  if (is_checkpoint(Hdf5Object(Location{target.file}))) return target.file.string() + ": is a checkpoint";
  if (!exists(target)) return std::nullopt;
  // The first to open a file decides on its cache.
  detail::Handle const object = detail::reading(target, [&] { return detail::open_object(target); });
  Hdf5Object const group(target);
  if (group.is_dataset()) return target.str() + ": is a dataset, not an earlier result";
  if (is_checkpoint(group)) return target.str() + ": is a checkpoint";
  if (!is_result(group)) {
    auto const paths = paths_below(target, object, 1);
    if (!paths.empty()) return target.str() + ": is not one earlier result, but holds " + quote(paths.begin()->second);
    if (detail::attribute_names(object).empty()) return std::nullopt;
    return target.str() + ": is not an earlier result, and has attributes";
  }
  auto const paths = paths_below(target, object, most_names);
  std::vector<std::string> fewest;
  for (DatasetList const& list : lists_of(group)) {
    std::vector<std::string> outside = paths_outside(list, paths);
    if (outside.empty()) return std::nullopt;
    if (fewest.empty() || outside.size() < fewest.size()) fewest = std::move(outside);
  }
  return target.str() + ": holds " + quote(fewest.front()) + " beside an earlier result";
}

}  // namespace quadriga::io
