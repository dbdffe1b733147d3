#include "apps/sht/batch_output.hpp"

#include <array>

namespace quadriga::app::sht {
namespace {

/// The dataset `progress` has the entries that are done, and then these.
constexpr std::array tally_members{&Tally::iterations, &Tally::unconverged, &Tally::residual, &Tally::unseen_pixels,
                                   &Tally::monopole,   &Tally::deviation,   &Tally::verified, &Tally::error};
constexpr Index progress_size = 1 + std::ssize(tally_members);

Summary describe_batch(Job const& job, Request const& request, io::SkyLayout const& layout) {
  Summary problem;
  problem.set("--grid", layout.grid.name()).set("--lmax", layout.band.lmax()).set("--mmax", layout.band.mmax());
  problem.set("--spin", layout.components.spin()).set("components", layout.components.count());
  problem.set("entries", layout.entries()).set("--seed", std::to_string(job.options().seed));
  problem.set("--precision", layout.single ? "single" : "double").set("--fields", request.fields);
  problem.set("--iterations", request.converge ? "converge" : std::to_string(request.iterations));
  problem.set("--remove-monopole", request.remove_monopole).set("--cl", request.text_holds_cl);
  problem.set("--radius", request.radius).set("a second input", !request.second_input.empty());
  problem.set("--output", !job.options().output.empty());
  if (request.fwhm) problem.set("--fwhm", *request.fwhm);
  if (auto const ordering = request.settings.ordering) {
    problem.set("--ordering", ordering == io::Ordering::ring ? "ring" : "nested");
  }
  return problem;
}

}  // namespace

BatchOutput::BatchOutput(Job& job, Request const& request, Task& task)
    : job_(job),
      task_(task),
      layout_(task.shape().layout),
      target_(io::Location::parse(job.options().output)),
      checkpoints_(
          job, [this, &request] { return describe_batch(job_, request, layout_); }, request.files()) {
  if (stores() && io::names_fits(target_)) io::require_fits_map(target_, layout_);
}

Index BatchOutput::resume() {
  Communicator const& comm = comm_of(job_.context());
  std::vector<double> progress;
  if (auto const earlier = checkpoints_.resume()) {
    progress = comm.agree([&] { return earlier->dataset("progress").read<double>(0, progress_size); });
  }
  if (progress.empty()) return 0;
  if (!(progress[0] >= 0 && progress[0] <= double(layout_.entries()))) {
    io::refuse_as_damaged(checkpoints_.location(), "progress");
  }
  for (std::size_t i = 0; i < tally_members.size(); ++i) task_.tally.*tally_members[i] = progress[i + 1];
  if (stores()) {
    comm.barrier();  // Every rank has closed it.
    file_ = std::make_unique<io::ResultFile>(comm, checkpoints_.location(), io::ResultFile::in_place);
    place_ = Place::checkpoint;
  }
  return static_cast<Index>(progress[0]);
}

void BatchOutput::move_to(Place place, Index done) {
  auto next = std::make_unique<io::ResultFile>(
      comm_of(job_.context()), place == Place::output ? target_ : checkpoints_.location(), job_.options().command_line);
  task_.create(*next);
  if (place != Place::output) {
    checkpoints_.describe(*next);
    next->create<double>("progress", {progress_size});
  }
  if (done > 0) {
    file_->flush();
    for (std::string const& name : task_.datasets()) next->copy_from(*file_, name, done, layout_.entries());
    if (place_ == Place::checkpoint) file_->commit();
  }
  file_ = std::move(next);
  place_ = place;
}

void BatchOutput::store(Index entry, std::span<double const> output) {
  job_.writing([&] {
    if (io::names_fits(target_)) {
      return io::write_fits_map(job_.context(), target_, layout_, output, job_.options().command_line);
    }
    bool const may_stop = job_.options().checkpoints.expected && layout_.entries() > 1;
    if (!file_) move_to(may_stop ? Place::first_checkpoint : Place::output, 0);
    task_.store(job_.context(), *file_, entry, output);
  });
}

void BatchOutput::write_progress(io::ResultFile& file, Index done) const {
  std::vector<double> progress{static_cast<double>(done)};
  for (auto const member : tally_members) progress.push_back(task_.tally.*member);
  if (comm_of(job_.context()).rank() != 0) progress.clear();
  file.write_into<double>("progress", {{0, progress}});
}

bool BatchOutput::checkpoint(Index done) {
  if (!stores()) {
    return checkpoints_.save([&](io::ResultFile& file) {
      file.create<double>("progress", {progress_size});
      write_progress(file, done);
    });
  }
  job_.writing([&] {
    if (place_ == Place::output) move_to(Place::first_checkpoint, done);
    file_->flush();
    write_progress(*file_, done);
    if (place_ == Place::checkpoint && !checkpoints_.stopping()) return file_->flush();
    file_->commit();
    file_.reset();
    if (checkpoints_.stopping()) return;
    file_ =
        std::make_unique<io::ResultFile>(comm_of(job_.context()), checkpoints_.location(), io::ResultFile::in_place);
    place_ = Place::checkpoint;
  });
  return checkpoints_.saved();
}

void BatchOutput::commit() {
  if (!file_) return;
  if (place_ != Place::output) checkpoint(layout_.entries());
  job_.writing([&] {
    if (place_ != Place::output) move_to(Place::output, layout_.entries());
    file_->commit();
  });
}

}  // namespace quadriga::app::sht
