#include "quadriga/io/sphere/detail/listed_degrees.hpp"

#include <algorithm>

#include "quadriga/io/sphere/detail/fits_table.hpp"
#include "quadriga/io/sphere/detail/hdf5_layout.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::io::detail {
namespace {

Index first_of_list(std::string const& place, std::vector<double> const& degrees) {
  if (degrees.empty()) return 0;
  return blaming(place, [&] {
    Index const first = to_degree(degrees.front());
    for (Index i = 1; i < std::ssize(degrees); ++i) require_next_degree(degrees[i], first + i);
    return first;
  });
}

}  // namespace

DegreeTable read_fits_degree_table(std::filesystem::path const& file, Index most_rows) {
  std::vector<FitsTable::Series> all = FitsTable::read_series(file, most_rows);
  DegreeTable table;
  if (auto const list = std::ranges::find_if(all, names_degree, &FitsTable::Series::name); list != all.end()) {
    table.first_degree = first_of_list(file.string(), list->values);
    all.erase(list);
  }
  for (auto& [name, values] : all) {
    values.insert(values.begin(), table.first_degree, 0.0);
    table.columns.push_back(std::move(values));
    table.names.push_back(name);
  }
  return table;
}

Index first_degree_beside(Hdf5Object const& dataset, Index rows) {
  Hdf5Object const group = group_of(dataset);
  for (std::string const& name : group.children()) {
    if (!names_degree(lower_case(name))) continue;
    Hdf5Object const list(group.location() / name);
    if (!list.is_dataset() || list.size() != rows || list.location().object == dataset.location().object) continue;
    return first_of_list(list.location().str(), list.read<double>(0, std::min(rows, sphere::Band::largest_degree + 1)));
  }
  return 0;
}

}  // namespace quadriga::io::detail
