#pragma once

#include "keel/output/netcdf.hpp"

namespace keel {

/// Turns a variable's stored numbers into what they stand for, by the CF conventions. Those that
/// are marked as missing, or lie outside the valid range, become NaN.
void unpack_values(const Netcdf& file, const Netcdf::Variable& variable, std::span<double> values);

}  // namespace keel
