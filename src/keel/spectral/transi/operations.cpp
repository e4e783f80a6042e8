#include <algorithm>

#include "keel/runtime/memory.hpp"
#include "keel/runtime/pointers.hpp"
#include "keel/runtime/ranks.hpp"
#include "keel/spectral/global.hpp"
#include "keel/spectral/transi/session.hpp"

namespace keel::spectral::transi {
namespace {

template <class T>
Memory<T> memory_at(T* values, Index size, const char* name) {
  if (size <= 0) return {};
  if (values == nullptr) throw Refusal{TRANS_MISSING_ARG, name};
  if (is_gpu_memory(values)) return View<T>::of_device_memory(values, size, name);
  return std::span(values, size);
}

template <class T>
SpectralFields<T> spectral_fields(T* values, int count, Index size, const char* name) {
  return {memory_at(values, size * count, name), count};
}

template <class Operation>
auto spectra_of(const Operation& operation) {
  if (operation.trans->nsmax < 0) throw Refusal{TRANS_MISSING_ARG, "nsmax; call trans_set_trunc()"};
  const Index size = operation.trans->nspec2;
  return Spectra<std::remove_pointer_t<decltype(operation.rspvor)>>{
      spectral_fields(operation.rspvor, operation.nvordiv, size, "rspvor"),
      spectral_fields(operation.rspdiv, operation.nvordiv, size, "rspdiv"),
      spectral_fields(operation.rspscalar, operation.nscalar, size, "rspscalar")};
}

template <class T, class Operation>
GridFields<T> grid_fields(const Operation& operation, int count) {
  const Index size = checked_product(
      {std::max(0, operation.ngpblks), std::max(0, count), std::max(0, operation.nproma)});
  return {memory_at(const_cast<T*>(operation.rgp), size, "rgp"), count, operation.nproma};
}

template <class T, class Operation>
Grids<T> grids_of(Operation operation) {
  if (operation.lglobal != 0) {
    if (ranks::size() > 1) throw Refusal{TRANS_ERROR, "lglobal needs a single rank"};
    operation.nproma = operation.trans->ngptot;
    operation.ngpblks = 1;
  }
  Extras extras;
  if constexpr (requires { operation.lscalarders; }) {
    extras = {operation.lvordivgp != 0, operation.lscalarders != 0, operation.luvder_EW != 0};
  }
  const int count = extras.field_count(operation.nvordiv, operation.nscalar);
  return Grids<T>::packed(grid_fields<T>(operation, count), operation.nvordiv, operation.nscalar,
                          extras);
}

template <class Operation>
Operation fresh(Trans_t* trans) {
  Operation operation{};
  operation.trans = trans;
  if constexpr (requires { operation.nproma; }) {
    operation.nproma = trans != nullptr ? trans->ngptot : 0;
    operation.ngpblks = 1;
  }
  if constexpr (requires { operation.nmaster; }) operation.nmaster = 1;
  return operation;
}

template <class Operation>
void use_once(Operation* operation) {
  if (operation == nullptr) throw Refusal{TRANS_MISSING_ARG, "the operation is NULL"};
  if (operation->count++ > 0)
    throw Refusal{TRANS_STALE_ARG, "each call needs a fresh struct from its new_ function"};
}

/// A C caller cannot wait for the device, so each call does.
template <class Operation, class Work>
int perform(Operation* operation, const Work& work) {
  return guarded([&] {
    use_once(operation);
    work(resolution_of(operation->trans).transform, *operation);
    wait_for_device();
  });
}

/// The ranks that hold whole fields, counted from 0.
struct Owners {
  Owners(const int* from_one, int fields) {
    if (fields > 0 && from_one == nullptr) throw Refusal{TRANS_MISSING_ARG, "nfrom or nto"};
    for (int field = 0; field < fields; ++field) ranks.push_back(from_one[field] - 1);
    mine = static_cast<int>(std::ranges::count(ranks, ranks::rank()));
  }

  template <class T>
  GridFields<T> whole_grid(T* values, Index points) const {
    return {memory_at(values, points * mine, "rgpg"), mine, points};
  }

  std::vector<int> ranks;
  int mine;
};

}  // namespace
}  // namespace keel::spectral::transi

using namespace keel;
using namespace keel::spectral;
using namespace keel::spectral::transi;

InvTrans_t new_invtrans(Trans_t* trans) { return fresh<InvTrans_t>(trans); }
InvTransAdj_t new_invtrans_adj(Trans_t* trans) { return fresh<InvTransAdj_t>(trans); }
DirTrans_t new_dirtrans(Trans_t* trans) { return fresh<DirTrans_t>(trans); }
DirTransAdj_t new_dirtrans_adj(Trans_t* trans) { return fresh<DirTransAdj_t>(trans); }
DistGrid_t new_distgrid(Trans_t* trans) { return fresh<DistGrid_t>(trans); }
GathGrid_t new_gathgrid(Trans_t* trans) { return fresh<GathGrid_t>(trans); }
DistSpec_t new_distspec(Trans_t* trans) { return fresh<DistSpec_t>(trans); }
GathSpec_t new_gathspec(Trans_t* trans) { return fresh<GathSpec_t>(trans); }
SpecNorm_t new_specnorm(Trans_t* trans) { return fresh<SpecNorm_t>(trans); }
VorDivToUV_t new_vordiv_to_UV() { return {}; }

int trans_invtrans(InvTrans_t* operation) {
  return perform(operation, [](Transform<double>& transform, const auto& given) {
    transform.inverse(spectra_of(given), grids_of<double>(given));
  });
}

int trans_invtrans_adj(InvTransAdj_t* operation) {
  return perform(operation, [](Transform<double>& transform, const auto& given) {
    transform.inverse_adjoint(grids_of<const double>(given), spectra_of(given));
  });
}

int trans_dirtrans(DirTrans_t* operation) {
  return perform(operation, [](Transform<double>& transform, const auto& given) {
    transform.direct(grids_of<const double>(given), spectra_of(given));
  });
}

int trans_dirtrans_adj(DirTransAdj_t* operation) {
  return perform(operation, [](Transform<double>& transform, const auto& given) {
    const Spectra<double> spectra = spectra_of(given);
    transform.direct_adjoint(spectra, grids_of<double>(given));
    for (const Memory<double>& used :
         {spectra.vorticity.memory, spectra.divergence.memory, spectra.scalars.memory}) {
      if (used.on_device) zero(View<double>::of_device_memory(used.data, used.size, "spectra"));
      if (!used.on_device) std::fill_n(used.data, used.size, 0);
    }
  });
}

int trans_distgrid(DistGrid_t* operation) {
  return perform(operation, [](const Transform<double>& transform, const DistGrid_t& given) {
    const Owners owners(given.nfrom, given.nfld);
    scatter(transform.distribution(), owners.ranks,
            owners.whole_grid(given.rgpg, given.trans->ngptotg),
            grid_fields<double>(given, given.nfld));
  });
}

int trans_gathgrid(GathGrid_t* operation) {
  return perform(operation, [](const Transform<double>& transform, const GathGrid_t& given) {
    const Owners owners(given.nto, given.nfld);
    gather(transform.distribution(), owners.ranks, grid_fields<const double>(given, given.nfld),
           owners.whole_grid(given.rgpg, given.trans->ngptotg));
  });
}

int trans_distspec(DistSpec_t* operation) {
  return perform(operation, [](const Transform<double>& transform, const DistSpec_t& given) {
    const Owners owners(given.nfrom, given.nfld);
    scatter(transform.distribution(), owners.ranks,
            spectral_fields(given.rspecg, owners.mine, given.trans->nspec2g, "rspecg"),
            spectral_fields(given.rspec, given.nfld, given.trans->nspec2, "rspec"));
  });
}

int trans_gathspec(GathSpec_t* operation) {
  return perform(operation, [](const Transform<double>& transform, const GathSpec_t& given) {
    const Owners owners(given.nto, given.nfld);
    gather(transform.distribution(), owners.ranks,
           spectral_fields(given.rspec, given.nfld, given.trans->nspec2, "rspec"),
           spectral_fields(given.rspecg, owners.mine, given.trans->nspec2g, "rspecg"));
  });
}

int trans_specnorm(SpecNorm_t* operation) {
  return perform(operation, [](Transform<double>& transform, const SpecNorm_t& given) {
    const std::span metric(given.rmet, given.rmet != nullptr ? given.trans->nsmax + 1 : 0);
    const std::vector<double> norms = transform.norms(
        spectral_fields(given.rspec, given.nfld, given.trans->nspec2, "rspec"), metric);
    if (given.nmaster != given.trans->myproc) return;
    if (given.rnorm == nullptr) throw Refusal{TRANS_MISSING_ARG, "rnorm"};
    std::ranges::copy(norms, given.rnorm);
  });
}

int trans_vordiv_to_UV(VorDivToUV_t* operation) {
  return guarded([&] {
    use_once(operation);
    const VorDivToUV_t& given = *operation;
    if (given.nsmax < 0 || given.ncoeff < 0) throw Refusal{TRANS_MISSING_ARG, "nsmax and ncoeff"};
    // No ring is transformed, so the cheapest grid that holds the truncation will do.
    const double radius = start();
    Transform<double> transform(Grid::regular(given.nsmax / 2 + 1), given.nsmax,
                                {.radius = radius});
    const auto fields = [&](auto* values, const char* name) {
      return spectral_fields(values, given.nfld, given.ncoeff, name);
    };
    transform.wind_spectra({fields(given.rspvor, "rspvor"), fields(given.rspdiv, "rspdiv")},
                           fields(given.rspu, "rspu"), fields(given.rspv, "rspv"));
  });
}
