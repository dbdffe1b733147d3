#include "apps/common/program.hpp"
#include "apps/solve/request.hpp"

namespace quadriga::app {
namespace {

class Solve final : public Command {
 public:
  [[nodiscard]] CommandHelp help() const override {
    return {"", "Solves a linear system or least-squares problem, dense or sparse, with a Krylov method.",
            "gen:poisson3d:64 --precond amg --rtol 1e-10 -o x.h5"};
  }

  void define(Options& options) override { define_request(options, request_); }

  [[nodiscard]] std::vector<std::string> inputs() const override {
    return {request_.matrix,    request_.rhs,    request_.coordinates,
            request_.near_null, request_.fields, request_.preconditioner_matrix};
  }
  [[nodiscard]] std::vector<std::string> other_outputs() const override { return {request_.saved_matrix}; }
  [[nodiscard]] std::vector<std::string> formats() const override { return {".mtx", ".npy", ".txt", ".csv", ".tsv"}; }
  [[nodiscard]] Picture picture() const override { return Picture::curves; }
  [[nodiscard]] bool has_checkpoints() const override { return true; }

  void run(Job& job) override { solve(job, request_); }

 private:
  Request request_;
};

}  // namespace
}  // namespace quadriga::app

int main(int argc, char** argv) {
  quadriga::app::Program program{"quadriga-solve", "Krylov solvers.", {}};
  program.commands.push_back(std::make_unique<quadriga::app::Solve>());
  return quadriga::app::run(program, argc, argv);
}
