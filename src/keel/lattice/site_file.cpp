#include "keel/lattice/site_file.hpp"

#include "keel/runtime/threads.hpp"

namespace keel::lattice {
namespace {

/// Shares a time slice's runs among the threads. A run stays in a core's cache.
template <class Work>
void split_into_runs(const Geometry& geometry, int time, std::span<double> slice,
                     const Work& work) {
  constexpr Index longest = 2048;
  const Int4& local = geometry.local();
  const Int4& origin = geometry.origin();
  const Int4& whole = geometry.extents();
  const Index per_site = std::ssize(slice) / geometry.sites_per_time();
  const Index unbroken = local[0] < whole[0]   ? local[0]
                         : local[1] < whole[1] ? Index{local[0]} * local[1]
                                               : geometry.sites_per_time();
  const Index pieces = ceil_div(unbroken, longest);
  for_each_on_host(geometry.sites_per_time() / unbroken * pieces, [&](Index run, int /*thread*/) {
    const Index within = run % pieces * longest;
    const Index site = run / pieces * unbroken + within;
    const Index row = site / local[0];
    const Index plane = origin[2] + row / local[1] + Index{whole[2]} * (origin[3] + time);
    work(origin[0] + site % local[0] + whole[0] * (origin[1] + row % local[1] + whole[1] * plane),
         slice.subspan(site * per_site, std::min(longest, unbroken - within) * per_site));
  });
}

StagingBuffer<double> room_for_slice(const SiteArray<double>& array) {
  return StagingBuffer<double>("a time slice",
                               array.lattice()->sites_per_time() * array.copies() * array.words());
}

}  // namespace

void for_each_run_read(const SiteArray<double>& array,
                       const std::function<void(Index, std::span<const double>)>& use) {
  const Geometry& geometry = *array.lattice();
  const StagingBuffer<double> slice = room_for_slice(array);
  for (int time = 0; time < geometry.local()[time_direction]; ++time) {
    array.read_sites(time * geometry.sites_per_time(), slice.span());
    split_into_runs(geometry, time, slice.span(), use);
  }
}

void for_each_run_written(SiteArray<double>& array,
                          const std::function<void(Index, std::span<double>)>& fill) {
  const Geometry& geometry = *array.lattice();
  const StagingBuffer<double> slice = room_for_slice(array);
  for (int time = 0; time < geometry.local()[time_direction]; ++time) {
    split_into_runs(geometry, time, slice.span(), fill);
    array.write_sites(time * geometry.sites_per_time(), slice.span());
  }
}

}  // namespace keel::lattice
