#include "apps/solve/load.hpp"

#include <fmt/format.h>

#include <cmath>

#include "apps/common/job.hpp"
#include "quadriga/core/krylov/matrices.hpp"
#include "quadriga/core/sparse/balance.hpp"
#include "quadriga/io/files/generator.hpp"
#include "quadriga/io/formats/find_matrix.hpp"

namespace quadriga::app {
namespace {

template <class W>
krylov::MatrixRows<W> generate(Job& job, std::string const& name) {
  Context const& context = job.context();
  auto const generator = io::Generator::parse(name, {"poisson3d:N", "dense-symmetric:N"});
  Index const size = generator.size.value();
  if (size < 1) throw InputError(name + ": the size must be at least 1");
  if (generator.kind == "poisson3d") return sparse::converted<W>(context.exec(), krylov::poisson3d(context, size));
  krylov::DenseRows<double> const dense = krylov::dense_symmetric(context, size, job.options().seed);
  return krylov::DenseRows<W>{dense.shares, size, converted<W>(context.exec(), dense.values)};
}

void note_unused_right_hand_side(Job& job, Request const& request) {
  if (!request.rhs.empty() || io::Generator::is_named_by(request.matrix)) return;
  if (auto const found = io::find_matrix(job.context(), io::Location::parse(request.matrix), "A");
      found && found->right_hand_side) {
    job.note("b is all ones; to use the right-hand side in the matrix's file, give --rhs " +
             found->right_hand_side->str());
  }
}

template <class W>
std::vector<Vector<W>> read_columns(Job& job, std::string const& file, char const* name, Partition const& shares) {
  Context const& context = job.context();
  io::Notes notes;
  krylov::DenseRows<W> const table = io::read_vectors<W>(context, io::Location::parse(file), name, shares, &notes);
  for (std::string const& note : notes) job.note(note);
  std::vector<Vector<W>> columns;
  for (Index k = 0; k < table.columns; ++k) columns.push_back(krylov::column_of(context, table, k));
  context.exec().fence();
  return columns;
}

Vector<Index> read_fields(Job& job, std::string const& file, Partition const& shares) {
  Context const& context = job.context();
  std::vector<Vector<double>> const columns = read_columns<double>(job, file, "fields", shares);
  if (columns.size() != 1)
    throw InputError(fmt::format("{}: has {} columns; give one, with each row's field", file, columns.size()));
  std::vector<Index> fields;
  context.comm().agree([&] {
    for (double const field : to_host(context.exec(), columns[0])) {
      if (field != std::floor(field) || std::abs(field) > 1e9) {
        throw InputError(fmt::format("{}: row {} has the field {}, which is not a small whole number", file,
                                     shares.first(context.rank()) + std::ssize(fields) + 1, field));
      }
      fields.push_back(static_cast<Index>(field));
    }
  });
  return to_device(context.exec(), "quadriga::krylov::fields", fields);
}

template <class W>
void load_for_preconditioner(Job& job, Request const& request, Partition const& shares, krylov::System<W>& system) {
  if (!request.preconditioner_matrix.empty())
    system.preconditioner_matrix = load_matrix<W>(job, request.preconditioner_matrix);
  if (!request.near_null.empty()) system.hints.near_null = read_columns<W>(job, request.near_null, "near_null", shares);
  if (!request.fields.empty()) system.hints.fields = read_fields(job, request.fields, shares);
  if (request.coordinates.empty()) return;
  io::Notes notes;
  system.hints.coordinates = io::read_coordinates(job.context(), io::Location::parse(request.coordinates), &notes);
  for (std::string const& note : notes) job.note(note);
}

}  // namespace

template <Scalar W>
krylov::MatrixRows<W> load_matrix(Job& job, std::string const& name) {
  if (io::Generator::is_named_by(name)) return generate<W>(job, name);
  io::Notes notes;
  krylov::MatrixRows<W> matrix = io::read_matrix<W>(job.context(), io::Location::parse(name), &notes);
  for (std::string const& note : notes) job.note(note);
  return matrix;
}

bool is_complex_request(Context const& context, Request const& request) {
  auto const vectors = [&](std::string const& file, char const* name) {
    return !file.empty() && io::holds_complex_vectors(context, io::Location::parse(file), name);
  };
  auto const matrix = [&](std::string const& file) {
    return !file.empty() && !io::Generator::is_named_by(file) &&
           io::holds_complex_matrix(context, io::Location::parse(file));
  };
  return matrix(request.matrix) || vectors(request.rhs, "b") || vectors(request.guess, "x") ||
         matrix(request.preconditioner_matrix) || vectors(request.near_null, "near_null") || request.shift.imag() != 0;
}

template <Scalar W>
krylov::System<W> load(Job& job, Request const& request) {
  Context const& context = job.context();
  krylov::System<W> system;
  job.read([&] {
    system.matrix = load_matrix<W>(job, request.matrix);
    note_unused_right_hand_side(job, request);
  });
  if (auto* const rows = std::get_if<sparse::Rows<W>>(&system.matrix)) {
    job.setup([&] { *rows = sparse::balanced(context, *rows); });
  }
  Partition const shares = std::visit([](auto const& rows) { return rows.shares; }, system.matrix);
  Index const columns = std::visit([](auto const& rows) { return rows.columns; }, system.matrix);
  Index const entries = std::visit([](auto const& rows) { return length(rows.values); }, system.matrix);

  job.read([&] {
    system.b = request.rhs.empty() ? std::vector{converted<W>(context.exec(), krylov::constant(context, shares, 1))}
                                   : read_columns<W>(job, request.rhs, "b", shares);
    load_for_preconditioner(job, request, shares, system);
    if (request.guess.empty()) return;
    system.guesses = read_columns<W>(job, request.guess, "x", sparse::column_shares(shares, columns));
    if (system.guesses.size() == 1) system.guesses.assign(system.b.size(), Vector<W>(system.guesses.front()));
    if (system.guesses.size() != system.b.size()) {
      throw InputError(fmt::format("{}: holds {} guesses, but there are {} right-hand sides; give one, or one for each",
                                   request.guess, system.guesses.size(), system.b.size()));
    }
  });
  job.summary()
      .set("rows", shares.total())
      .set("columns", columns)
      .set("entries", context.comm().all_reduce(entries, Reduce::sum));
  job.write(request.saved_matrix, [&](io::ResultFile& file) { io::write_matrix<W>(context, file, system.matrix); });
  return system;
}

template krylov::MatrixRows<double> load_matrix(Job&, std::string const&);
template krylov::MatrixRows<ComplexDouble> load_matrix(Job&, std::string const&);
template krylov::System<double> load(Job&, Request const&);
template krylov::System<ComplexDouble> load(Job&, Request const&);

}  // namespace quadriga::app
