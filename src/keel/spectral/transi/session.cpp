#include "keel/spectral/transi/session.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "keel/runtime/device.hpp"
#include "keel/runtime/device_choice.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::spectral::transi {
namespace {

struct Session {
  bool started = false;
  bool use_mpi = true;
  double radius = 6371220;
  int last_handle = 0;
  std::map<int, Resolution> resolutions;
  std::map<const int*, std::vector<int>> ring_lengths;  ///< By where nloen points.
  int failed_code = TRANS_SUCCESS;
  std::string failure;
};

/// Never destroyed, because the GPU's runtime may end before static objects do.
Session& session() {
  static auto* const the_session = new Session;
  return *the_session;
}

Trans_t& required(Trans_t* trans) {
  if (trans == nullptr) throw Refusal{TRANS_MISSING_ARG, "the Trans_t is NULL"};
  return *trans;
}

const char* meaning_of(int code) {
  constexpr std::array meanings{
      "success",       "error", "not implemented", "missing argument", "unrecognised argument",
      "stale argument"};
  return code <= 0 && code > -std::ssize(meanings) ? meanings[-code] : "unknown error code";
}

int refuse_other_grids() {
  return guarded([] {
    throw Refusal{TRANS_NOTIMPL,
                  "keel transforms on global Gaussian grids, not on lon-lat or limited-area grids"};
  });
}

}  // namespace

int guarded(const std::function<void()>& call) noexcept {
  Session& state = session();
  try {
    call();
    return TRANS_SUCCESS;
  } catch (const Refusal& refusal) {
    state.failed_code = refusal.code;
    state.failure = std::string("keel: ") + meaning_of(refusal.code) + ": " + refusal.cause;
  } catch (...) {
    state.failed_code = TRANS_ERROR;
    state.failure = current_error().what();
  }
  return state.failed_code;
}

double start() {
  Session& state = session();
  if (state.started) return state.radius;
  if (state.use_mpi) ranks::start();
  // The calling program decides how many ranks it puts on a GPU.
  select_device({.choice = device_choice_of_environment(), .share_gpu = true});
  state.started = true;
  return state.radius;
}

Resolution& resolution_of(const Trans_t* trans) {
  if (trans == nullptr) throw Refusal{TRANS_MISSING_ARG, "the Trans_t is NULL"};
  const auto found = session().resolutions.find(trans->handle);
  if (found == session().resolutions.end())
    throw Refusal{TRANS_ERROR, "trans_setup() has not succeeded for this Trans_t"};
  return found->second;
}

}  // namespace keel::spectral::transi

using namespace keel::spectral::transi;

const char* trans_error_msg(int code) {
  return code != TRANS_SUCCESS && code == session().failed_code ? session().failure.c_str()
                                                                : meaning_of(code);
}

int trans_use_mpi(_bool wanted) {
  return guarded([&] {
    if (session().started && session().use_mpi != (wanted != 0))
      throw Refusal{TRANS_ERROR, "trans_use_mpi() must come before trans_init()"};
    session().use_mpi = wanted != 0;
  });
}

int trans_set_radius(double metres) {
  return guarded([&] { session().radius = metres; });
}

int trans_set_nprtrv(int field_sets) {
  return guarded([&] {
    if (field_sets != 1) throw Refusal{TRANS_NOTIMPL, "each rank holds all fields, so nprtrv is 1"};
  });
}

int trans_set_nprgpew(int /*regions*/) { return TRANS_SUCCESS; }
int trans_set_leq_regions(_bool /*equal_areas*/) { return TRANS_SUCCESS; }
int trans_set_handles_limit(int /*limit*/) { return TRANS_SUCCESS; }
int trans_set_read(Trans_t* /*trans*/, const char* /*path*/) { return TRANS_SUCCESS; }
int trans_set_write(Trans_t* /*trans*/, const char* /*path*/) { return TRANS_SUCCESS; }
int trans_set_cache(Trans_t* /*trans*/, const void* /*cache*/, size_t /*bytes*/) {
  return TRANS_SUCCESS;
}

int trans_set_resol_lonlat(Trans_t* trans, int /*nlon*/, int /*nlat*/) {
  if (trans != nullptr) trans->llatlon = 1;
  return refuse_other_grids();
}

int trans_set_resol_lam(Trans_t* trans, int /*nx*/, int /*ny*/, double /*dx*/, double /*dy*/) {
  return trans_set_trunc_lam(trans, 0, 0);
}

int trans_set_trunc_lam(Trans_t* trans, int /*trunc_x*/, int /*trunc_y*/) {
  if (trans != nullptr) trans->ldlam = 1;
  return refuse_other_grids();
}

int trans_init() {
  return guarded([] { start(); });
}

int trans_finalize() {
  return guarded([] {
    session().resolutions.clear();
    session().started = false;
    keel::ranks::finish();
  });
}

int trans_new(Trans_t* trans) {
  return guarded([&] {
    required(trans) = {
        .ndgl = -1, .nlon = -1, .nsmax = -1, .lsplit = 1, .flt = -1, .fft = TRANS_FFTW};
  });
}

int trans_set_resol(Trans_t* trans, int ndgl, const int* nloen) {
  return guarded([&] {
    required(trans).ndgl = ndgl;
    if (ndgl <= 0 || nloen == nullptr) throw Refusal{TRANS_MISSING_ARG, "ndgl and nloen"};
    std::vector<int> lengths(nloen, nloen + ndgl);
    trans->nloen = lengths.data();
    session().ring_lengths[trans->nloen] = std::move(lengths);
  });
}

int trans_set_trunc(Trans_t* trans, int nsmax) {
  return guarded([&] { required(trans).nsmax = nsmax; });
}

int trans_setup(Trans_t* trans) {
  if (trans != nullptr && (trans->llatlon != 0 || trans->ldlam != 0)) return refuse_other_grids();
  return guarded([&] {
    using namespace keel::spectral;
    if (required(trans).ndgl <= 0) throw Refusal{TRANS_MISSING_ARG, "ndgl; call trans_set_resol()"};
    const double radius = start();
    const Grid grid(
        trans->nloen != nullptr
            ? std::vector<int>(trans->nloen, trans->nloen + trans->ndgl)
            : std::vector<int>(trans->ndgl, trans->nlon > 0 ? trans->nlon : 2 * trans->ndgl));
    Transform<double> transform(grid, std::max(0, trans->nsmax),
                                {.radius = radius, .split_rings = trans->lsplit != 0});
    describe(transform.distribution(), *trans);
    trans->handle = ++session().last_handle;
    session().resolutions.emplace(trans->handle, Resolution{std::move(transform), radius});
  });
}

int trans_delete(Trans_t* trans) {
  return guarded([&] {
    session().resolutions.erase(required(trans).handle);
    session().ring_lengths.erase(trans->nloen);
    trans_new(trans);
  });
}
