#include <gmock/gmock.h>

#include <fstream>

#include "quadriga/io/files/earlier_result.hpp"
#include "quadriga/io/files/file_names.hpp"
#include "quadriga/io/hdf5/contents.hpp"
#include "quadriga/io/hdf5/reader.hpp"
#include "quadriga/io/hdf5/result_file.hpp"
#include "tests/support/harness.hpp"

namespace quadriga::io {
namespace {

void write_datasets(Location const& target, std::vector<std::string> const& names, WriteOptions const& options = {}) {
  ResultFile file(test::comm(), target, "test", options);
  for (std::string const& name : names) file.write_whole<double>(name, {2}, {1, 2});
  file.commit();
}

/// Runs `work` on rank 0 while the others wait.
void on_first_rank_alone(std::function<void()> const& work) {
  test::comm().barrier();
  if (test::comm().rank() == 0) work();
  test::comm().barrier();
}

void flip_bit(std::filesystem::path const& file, Index byte) {
  on_first_rank_alone([&] {
    std::fstream stream(file, std::ios::in | std::ios::out | std::ios::binary);
    int const value = stream.seekg(byte).get();
    stream.seekp(byte).put(static_cast<char>(value ^ 1 << byte % 8));
  });
}

TEST(FileNames, PromiseAFormatInAnyLetterCase) {
  EXPECT_EQ(promised_format("a.b/X.CSV"), ".csv");
  EXPECT_EQ(promised_format("map.Fit"), ".fits");
  EXPECT_EQ(promised_format("x.h5.gz"), ".gz");
  EXPECT_EQ(promised_format("x.csv.checkpoint"), "");
  EXPECT_EQ(promised_format("tables.txt/x"), "");
}

TEST(FileNames, StayShortEnoughAndDistinct) {
  EXPECT_EQ(hidden_beside("a/x.h5", ".lock"), "a/.x.h5.lock");
  std::string const stem(251, 'x');
  EXPECT_LE(with_ending(stem + "1.h5", ".checkpoint").string().size(), 255U);
  EXPECT_NE(with_ending(stem + "1.h5", ".checkpoint"), with_ending(stem + "2.h5", ".checkpoint"));
}

TEST(EarlierResult, IsToldFromAFileThatHoldsMore) {
  EXPECT_EQ(listed_name("batch_12/layer_0/x_1a"), "batch_N/layer_N/x_1a");
  Location const file{test::scratch_path("earlier.h5")};
  EXPECT_EQ(other_contents(file), std::nullopt);
  write_datasets(file, {"x", "batch_0/seeds", "batch_1/seeds"});
  EXPECT_EQ(other_contents(file), std::nullopt);
  EXPECT_THAT(other_contents(file / "x"), testing::Optional(testing::HasSubstr("is a dataset")));
  EXPECT_THAT(other_contents(file / "batch_0"), testing::Optional(testing::HasSubstr("holds 'seeds'")));
  write_datasets(file / "more", {"x"});
  EXPECT_EQ(other_contents(file / "more"), std::nullopt);
  EXPECT_THAT(other_contents(file), testing::Optional(testing::HasSubstr("holds 'more' beside")));
}

TEST(ResultFile, GoesBesideWhatCameWhileItWasOpen) {
  Location const target{test::scratch_path("taken.h5")};
  WriteOptions options;
  options.objection = other_contents;
  ResultFile file(test::comm(), target, "test", options);
  file.write_whole<double>("x", {}, {3});
  on_first_rank_alone([&] { std::ofstream(target.file) << "notes"; });
  Location const place = file.commit().value_or(Diversion()).place;
  EXPECT_EQ(place.file.filename(), "taken.1.h5");
  EXPECT_THAT(Hdf5Object(place / "x").read<double>(0, 1), testing::ElementsAre(3));
  EXPECT_EQ(std::filesystem::file_size(target.file), 5U);
}

TEST(ResultFile, KeepsWhatWasAddedToItsFileWhileItWasOpen) {
  Location const shared{test::scratch_path("shared.h5")}, later{test::scratch_path("later.h5")};
  write_datasets(shared / "old", {"x"});
  write_datasets(later / "old", {"x"});
  write_datasets(later / "added", {"x"});
  ResultFile file(test::comm(), shared / "deep/new", "test");
  file.write_whole<double>("x", {}, {3});
  on_first_rank_alone([&] { std::filesystem::rename(later.file, shared.file); });
  EXPECT_FALSE(file.commit());
  EXPECT_THAT(Hdf5Object(shared).children(), testing::ElementsAre("added", "deep", "old"));
  EXPECT_THAT(Hdf5Object(shared / "deep/new/x").read<double>(0, 1), testing::ElementsAre(3));
  EXPECT_EQ(Hdf5Object(shared / "deep/new").text_attribute("command"), "test");
}

TEST(Seal, IsBrokenByABitAnywhereAndByAnotherSize) {
  Location const target{test::scratch_path("sealed.h5")};
  WriteOptions options;
  options.checkpoint = true;
  write_datasets(target, {"x"}, options);
  auto const size = static_cast<Index>(std::filesystem::file_size(target.file));
  for (Index byte = 0; byte < size; byte += 61) {
    flip_bit(target.file, byte);
    EXPECT_EQ(check_seal(test::comm(), target.file), Seal::broken) << byte;
    flip_bit(target.file, byte);
  }
  EXPECT_EQ(check_seal(test::comm(), target.file), Seal::intact);
  on_first_rank_alone([&] { std::filesystem::resize_file(target.file, size + 1); });
  EXPECT_EQ(check_seal(test::comm(), target.file), Seal::broken);
  write_datasets(target, {"x"});
  EXPECT_EQ(check_seal(test::comm(), target.file), Seal::none);
}

TEST(Seal, HoldsWhileADatasetIsFilledInPlace) {
  Location const target{test::scratch_path("filled.h5")};
  WriteOptions options;
  options.checkpoint = true;
  ResultFile made(test::comm(), target, "test", options);
  made.create<double>("x", {3, 2});
  made.commit();
  std::vector<double> const values{1, 2, 3, 4, 5, 6};
  ResultFile file(test::comm(), target, ResultFile::in_place);
  file.write_into<double>("x", {{0, std::span(values).first(test::comm().rank() == 0 ? 6 : 0)}});
  file.flush();
  EXPECT_EQ(check_seal(test::comm(), target.file), Seal::intact);
  std::uint32_t const start = file.crc32_of_parts("x", 0, 1, 3), rest = file.crc32_of_parts("x", 1, 3, 3);
  EXPECT_EQ(start ^ rest, crc32_of(std::as_bytes(std::span(values))));
  file.commit();
  EXPECT_EQ(check_seal(test::comm(), target.file), Seal::intact);
}

}  // namespace
}  // namespace quadriga::io
