#include "keel/wind/field.hpp"

namespace keel::wind {

std::vector<double> Columns::download_column(int c) const {
  if (device().is_gpu) return download(values_.view().sub(c * stride(), places_.all));
  std::vector<double> values(places_.all);
  for (Index i = 0; i < places_.all; ++i) values[i] = in().at(i, c);
  return values;
}

void Columns::upload_column(int c, std::span<const double> values, Index first) {
  if (device().is_gpu)
    return upload(values_.view().sub(c * stride() + first, std::ssize(values)), values);
  const Out<double> field = out();
#pragma omp parallel for schedule(static) if (values.size() > 100'000)
  for (Index i = 0; i < std::ssize(values); ++i) field.at(first + i, c) = values[i];
}

}  // namespace keel::wind
