#include "keel/spectral/sequence_planner.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include "keel/spectral/butterflies.hpp"

namespace keel::spectral {
namespace {

/// exp(2 pi i k / n). Whole quarter turns are taken out first, so that they are exact.
std::complex<double> turn(Index k, Index n) {
  const Index quarters = (8 * (k % n) + n) / (2 * n);
  const double angle = std::numbers::pi / 2 * static_cast<double>(4 * (k % n) - quarters * n) / n;
  std::complex<double> value = std::polar(1.0, angle);
  for (Index quarter = 0; quarter < quarters; ++quarter) value = {-value.imag(), value.real()};
  return value;
}

/// Time per element. A pass's trip through scratch memory costs more than its arithmetic.
double passes_cost(const std::vector<int>& radices) {
  double cost = 0;
  for (const int radix : radices)
    cost += 1 + 0.2 * std::log2(radix) + 0.002 * radix + (radix == 11 || radix == 13 ? 0.2 : 0);
  return cost;
}

/// The cheapest radices, none above `largest`, whose product is `length`.
std::optional<std::vector<int>> factorise(int length, int largest = filter_radix) {
  if (length == 1) return std::vector<int>{};
  std::optional<std::vector<int>> best;
  for_each_constant(Radices{}, [&](auto constant) {
    const int radix = decltype(constant)::value;
    if (radix > largest || length % radix != 0) return;
    auto rest = factorise(length / radix, radix);
    if (!rest) return;
    rest->insert(rest->begin(), radix);
    if (!best || passes_cost(*rest) < passes_cost(*best)) best = rest;
  });
  return best;
}

/// The length and outer radices of the cheapest convolution that holds twice `length` elements.
std::pair<int, std::vector<int>> choose_convolution(int length) {
  const int least = std::max(2, ceil_div(2 * length, filter_radix));
  std::pair<int, std::vector<int>> best;
  double best_cost = HUGE_VAL;
  for (int outer = least; best.first == 0 || outer < least * 3 / 2; ++outer) {
    const auto radices = factorise(outer);
    if (!radices) continue;
    if (const double cost = outer * (passes_cost(*radices) + 1.3); cost < best_cost) {
      best_cost = cost;
      best = {outer * filter_radix, *radices};
    }
  }
  return best;
}

}  // namespace

int SequencePlanner::next_factor() const {
  return checked_int(std::ssize(factors), "the tables of the Fourier transforms");
}

template <class Entry>
int SequencePlanner::add_table(int rows, int columns, const Entry& entry) {
  const int start = round_up(next_factor(), table_columns);
  factors.resize(start + rows * round_up(columns, table_columns));
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      factors[start + table_position(rows, row, column)] = entry(row, column);
    }
  }
  return start;
}

int SequencePlanner::add_passes(int length, const std::vector<int>& radices) {
  const auto [known, is_new] = first_passes_.try_emplace({length, radices}, passes.size());
  if (!is_new) return known->second;
  int stride = length;
  for (const int radix : radices) {
    stride /= radix;
    const int table = add_table(
        radix - 1, stride, [&](int row, int j) { return turn(j * (row + 1), radix * stride); });
    passes.push_back({radix, length / radix, Divisor(stride), table});
  }
  return known->second;
}

/// Takes the conjugate chirp through the kernel's passes, so that it ends in the kernel's order.
int SequencePlanner::add_filter(const SequencePlan& plan, const std::vector<int>& radices) {
  const int size = plan.convolution;
  std::vector<std::complex<double>> values(size);
  for (int j = 0; j < plan.length; ++j) {
    values[j] = values[(size - j) % size] = std::conj(factors[plan.chirp + j]) / (1.0 * size);
  }
  const auto split = [&](auto constant, int stride, int twiddles) {
    constexpr int radix = decltype(constant)::value;
    for (int number = 0; number < size / radix; ++number) {
      const int j = number % stride;
      std::complex<double>* const first = &values[(number - j) * radix + j];
      Array<Complex<double>, radix> x;
      for (int k = 0; k < radix; ++k) x[k] = {first[k * stride].real(), first[k * stride].imag()};
      butterfly<double>(x);
      for (int k = 0; k < radix; ++k) {
        first[k * stride] = {x[k].re, x[k].im};
        if (k > 0 && j > 0)
          first[k * stride] *= factors[twiddles + table_position(radix - 1, k - 1, j)];
      }
    }
  };
  for (std::size_t number = 0; number < radices.size(); ++number) {
    const FourierPass& pass = passes[plan.first_pass + number];
    for_each_constant(Radices{}, [&](auto radix) {
      if (pass.radix == decltype(radix)::value) split(radix, pass.stride.value(), pass.twiddles);
    });
  }
  split(Constant<filter_radix>{}, 1, 0);
  return add_table(filter_radix, size / filter_radix,
                   [&](int k, int number) { return values[number * filter_radix + k]; });
}

SequencePlan SequencePlanner::plan(int ring_length) {
  if (const auto known = plans_.find(ring_length); known != plans_.end()) return known->second;
  SequencePlan plan{.residues = ring_length % 4 == 0 ? 4 : 1};
  plan.length = ring_length / plan.residues;
  plan.turns = add_table(1, plan.length / 2 + 1, [&](int, int j) { return turn(j, ring_length); });

  if (auto radices = factorise(plan.length)) {
    // An odd radix in the pass of stride 1 spreads its accesses over the banks.
    std::ranges::stable_partition(*radices, [](int radix) { return radix % 2 == 0; });
    plan.first_pass = add_passes(plan.length, *radices);
    plan.passes = static_cast<int>(radices->size());
    plan.chirp = plan.turns;
    plan.order = static_cast<int>(orders.size());
    for (int k = 0; k < plan.length; ++k) {
      int slot = 0;
      int digits = k;
      for (const int radix : *radices) {
        slot = slot * radix + digits % radix;
        digits /= radix;
      }
      orders.push_back(slot);
    }
  } else {
    const auto [size, outer] = choose_convolution(plan.length);
    plan.convolution = size;
    plan.nonzero = size / outer[0] * ceil_div(outer[0], 2);
    plan.first_pass = add_passes(size, outer);
    plan.passes = static_cast<int>(outer.size());
    plan.chirp =
        add_table(1, plan.length, [&](int, Index j) { return turn(j * j, 2 * plan.length); });
    plan.filter = add_filter(plan, outer);
  }
  return plans_[ring_length] = plan;
}

}  // namespace keel::spectral
