// Every small golden file, read and transformed as a library's caller would.
#include "quadriga/core/sphere/analysis.hpp"
#include "quadriga/io/sphere/coefficient_file.hpp"
#include "quadriga/io/sphere/map_file.hpp"
#include "tests/sphere/on_device.hpp"

namespace quadriga::sphere {
namespace {

using Golden = BothForms;
INSTANTIATE_TEST_SUITE_P(, Golden, testing::Bool(), BothForms::name);

TEST_P(Golden, FilesMatch) {
  if (!std::filesystem::exists(golden_folder())) GTEST_SKIP() << "run the test stand-in-data first";
  std::vector<std::filesystem::path> paths;
  for (auto const& entry : std::filesystem::directory_iterator(golden_folder())) {
    if (!entry.path().filename().string().starts_with("sparse")) paths.push_back(entry.path());
  }
  std::sort(paths.begin(), paths.end());
  EXPECT_GE(paths.size(), 26);
  for (std::filesystem::path const& path : paths) {
    SCOPED_TRACE(path.filename());
    io::MapFile const file(test::context(), {path});
    Band const band(*file.stored().lmax, *file.stored().mmax);
    Transform transform(test::context(), file.grid(), band, {portable(), file.field().components});
    auto const coefficients = [&](char const* name) {
      plain::Coefficients values(transform.alm_size());
      io::CoefficientFile(test::comm(), {path, name}).read(band, 0, values);
      return values;
    };
    plain::Map expected(transform.map_size());
    file.read(0, expected);
    constexpr double tolerance = 1e-12;  // As the files' notes give it.

    auto const map = poisoned_reals(transform.map_size());
    auto const alm = poisoned_complexes(transform.alm_size());
    transform.synthesis(upload(coefficients("/alm")), map);
    EXPECT_LT(plain::difference(download(map), expected), tolerance);
    transform.adjoint(upload(expected), alm);
    EXPECT_LT(plain::difference(download(alm), coefficients("/alm_adjoint")), tolerance);
    Analysis(transform).run(upload(expected), alm);
    EXPECT_LT(plain::difference(download(alm), coefficients(file.grid().nside() > 0 ? "/alm_iter3" : "/alm")),
              tolerance);
  }
}

}  // namespace
}  // namespace quadriga::sphere
