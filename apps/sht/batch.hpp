#pragma once

#include <complex>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "quadriga/core/sphere/transform.hpp"
#include "quadriga/io/sphere/results.hpp"

namespace quadriga::app::sht {

/// The type that files and checks take for a device's T.
template <class T>
using OnHost = std::conditional_t<std::is_same_v<T, sphere::Complex>, std::complex<double>, T>;

template <class T>
std::vector<OnHost<T>> fetch(Context const& context, Vector<T> const& vector) {
  auto host = context.comm().agree([&] { return std::vector<OnHost<T>>(vector.size()); });
  copy(context.exec(), std::span(reinterpret_cast<T*>(host.data()), host.size()), vector);
  context.exec().fence();
  return host;
}

/// This rank's shares of a batch of maps, coefficients or spectra, on the device. Making one is collective.
template <class T>
class Batch {
 public:
  Batch() = default;
  Batch(Context const& context, std::string const& label, Index entries, Index size)
      : context_(&context),
        entries_(entries),
        size_(size),
        storage_(context.comm().agree([&] { return zeros<T>(context.exec(), label, entries * stride()); })) {}

  [[nodiscard]] Vector<T> operator[](Index entry) const { return slice(storage_, entry * stride(), size_); }

  void set(Index entry, std::vector<OnHost<T>> const& values) const {
    copy(context_->exec(), (*this)[entry], std::span(reinterpret_cast<T const*>(values.data()), values.size()));
    context_->exec().fence();
  }

  /// Calls use(entries) with a host copy. Collective.
  template <class Use>
  void on_host(Use const& use) const {
    auto const host = fetch(*context_, storage_);
    io::Entries<OnHost<T>> entries;
    for (Index entry = 0; entry < entries_; ++entry)
      entries.push_back(std::span(host).subspan(entry * stride(), size_));
    use(entries);
  }

 private:
  /// A transform takes maps that start at a multiple of 16 bytes.
  [[nodiscard]] Index stride() const { return round_up(size_, 2); }

  Context const* context_ = nullptr;
  Index entries_ = 0, size_ = 0;
  Vector<T> storage_;
};

/// The bytes of this rank's share of one map, and of one set of coefficients.
struct ShareBytes {
  ShareBytes(Context const& context, io::SkyLayout const& layout)
      : map(sizeof(double) *
            static_cast<double>(sphere::GridShare(layout.grid, context.rank(), context.ranks()).size())),
        coefficients(sizeof(sphere::Complex) *
                     static_cast<double>(sphere::BandShare(layout.band, context.rank(), context.ranks()).size())) {}

  double map, coefficients;
};

}  // namespace quadriga::app::sht
