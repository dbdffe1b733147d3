#pragma once

namespace quadriga::app {

/// While this lives, all that goes to standard output goes to standard error instead. So does what a plugin's run-time
/// library or destructors still print when the process ends, which is after the summary.
class DivertedOutput {
 public:
  DivertedOutput();
  DivertedOutput(DivertedOutput const&) = delete;
  DivertedOutput& operator=(DivertedOutput const&) = delete;
  ~DivertedOutput();

 private:
  int original_;
};

}  // namespace quadriga::app
