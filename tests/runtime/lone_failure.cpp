// A program whose chosen ranks fail while the others wait for them in a collective. The end-to-end tests run it.
#include <algorithm>

#include "apps/common/job.hpp"
#include "apps/common/program.hpp"

namespace quadriga::app {

class LoneFailure final : public Command {
 public:
  [[nodiscard]] CommandHelp help() const override { return {"", "Fails on some ranks.", "1,2"}; }
  void define(Options& options) override { options.required("ranks", ranks_, "The ranks that fail"); }
  [[nodiscard]] std::vector<std::string> inputs() const override { return {}; }

  void run(Job& job) override {
    Communicator const& comm = comm_of(job.context());
    job.write([&](io::ResultFile&) {
      if (std::ranges::count(split(ranks_, ','), std::to_string(comm.rank())) > 0) throw std::bad_alloc();
      comm.barrier();
    });
  }

 private:
  std::string ranks_;
};

}  // namespace quadriga::app

int main(int argc, char** argv) {
  quadriga::app::Program program{"lone-failure", "", {}};
  program.commands.push_back(std::make_unique<quadriga::app::LoneFailure>());
  return quadriga::app::run(program, argc, argv);
}
