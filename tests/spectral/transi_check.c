/* Uses every operation of the C interface, on any number of ranks. It compiles unchanged against
 * ecTrans, whose version 1.1.0 gave the expected numbers. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "ectrans/transi.h"

enum { rings = 48, truncation = 31, nproma = 37, all_fields = 12 };

static struct Trans_t trans;
static int failures = 0;

static void call(int code) {
  if (code == TRANS_SUCCESS) return;
  fprintf(stderr, "%s\n", trans_error_msg(code));
  exit(1);
}

static void expect(const char* name, double found, double expected) {
  if (trans.myproc != 1) return;
  const int agrees = fabs(found - expected) <= 1e-12 * fabs(expected);
  printf("%-24s %.17g%s\n", name, found, agrees ? "" : "  WRONG");
  failures += !agrees;
}

static double* zeros(int count) { return calloc(count + 1, sizeof(double)); }

/* Values without a pattern, the same with any C library. */
static double noise(long i) { return (double)((i * i % 10007 * 31 + i * 7919) % 2003) / 1000 - 1; }

/* Sees every value's sign and place, and does not cancel. */
static double fingerprint(const double* values, int count) {
  double sum = 0;
  for (int i = 0; i < count; ++i) sum += fmax(values[i], -0.5 * values[i]) * (2 + noise(i + 5));
  return sum;
}

static int first_rank[all_fields];
static int blocks;

static double* spectra_from_noise(int fields, int seed) {
  double* whole = zeros(trans.nspec2g * fields);
  for (int i = 0; i < trans.nspec2g * fields; ++i) {
    const int row = i / fields;
    if (row >= 2 * (truncation + 1) || (row > 0 && row % 2 == 0)) whole[i] = noise(i + seed);
  }
  struct DistSpec_t scatter = new_distspec(&trans);
  scatter.rspecg = whole;
  scatter.rspec = zeros(trans.nspec2 * fields);
  scatter.nfrom = first_rank;
  scatter.nfld = fields;
  call(trans_distspec(&scatter));
  free(whole);
  return scatter.rspec;
}

static double* grid_from_noise(int fields) {
  double* whole = zeros(trans.ngptotg * fields);
  for (int i = 0; i < trans.ngptotg * fields; ++i) whole[i] = noise(i);
  struct DistGrid_t scatter = new_distgrid(&trans);
  scatter.rgpg = whole;
  scatter.rgp = zeros(blocks * nproma * fields);
  scatter.nfrom = first_rank;
  scatter.nfld = fields;
  scatter.nproma = nproma;
  scatter.ngpblks = blocks;
  call(trans_distgrid(&scatter));
  free(whole);
  return scatter.rgp;
}

/* These two free their arrays. */
static void expect_spectra(const char* name, double* values, int fields, double expected) {
  struct GathSpec_t gather = new_gathspec(&trans);
  gather.rspec = values;
  gather.rspecg = zeros(trans.nspec2g * fields);
  gather.nto = first_rank;
  gather.nfld = fields;
  call(trans_gathspec(&gather));
  for (int i = 0; i < 2 * (truncation + 1) * fields; ++i) {
    if (i / fields % 2 == 1) gather.rspecg[i] = 0; /* ecTrans leaves some of these undefined. */
  }
  expect(name, fingerprint(gather.rspecg, trans.nspec2g * fields), expected);
  free(gather.rspecg);
  free(values);
}

static void expect_grid(const char* name, double* values, int fields, const double* expected) {
  struct GathGrid_t gather = new_gathgrid(&trans);
  gather.rgp = values;
  gather.rgpg = zeros(trans.ngptotg * fields);
  gather.nto = first_rank;
  gather.nfld = fields;
  gather.nproma = nproma;
  gather.ngpblks = blocks;
  call(trans_gathgrid(&gather));
  for (int field = 0; field < fields; ++field) {
    expect(name, fingerprint(gather.rgpg + field * trans.ngptotg, trans.ngptotg), expected[field]);
  }
  free(gather.rgpg);
  free(values);
}

/* One level of winds and two scalars. */
#define DESCRIBE(operation, grid)  \
  (operation).rspvor = vorticity;  \
  (operation).rspdiv = divergence; \
  (operation).rspscalar = scalars; \
  (operation).rgp = (grid);        \
  (operation).nvordiv = 1;         \
  (operation).nscalar = 2;         \
  (operation).nproma = nproma;     \
  (operation).ngpblks = blocks

static void check_towards_the_grid(void) {
  double* vorticity = spectra_from_noise(1, 1);
  double* divergence = spectra_from_noise(1, 2);
  double* scalars = spectra_from_noise(2, 3);

  struct InvTrans_t inverse = new_invtrans(&trans);
  DESCRIBE(inverse, zeros(blocks * nproma * all_fields));
  inverse.lscalarders = inverse.luvder_EW = inverse.lvordivgp = 1;
  call(trans_invtrans(&inverse));
  expect("a stale struct", trans_invtrans(&inverse), -5);
  expect_grid(
      "inverse", inverse.rgp, all_fields,
      (const double[]){100973.641972383, 100429.388533614, 43674454126.9781, 49001798928.7296,
                       99015.2152891938, 98828.1726119732, 0.246245683915304, 0.249452487766954,
                       74977.0060441194, 63079.4676258798, 0.250006351943146, 0.247434555378269});

  double norms[2] = {0, 0};
  struct SpecNorm_t norm = new_specnorm(&trans);
  norm.rspec = scalars;
  norm.rnorm = norms;
  norm.nfld = 2;
  call(trans_specnorm(&norm));
  expect("norm", norms[1], 26.0440595913924);

  struct VorDivToUV_t winds = new_vordiv_to_UV();
  winds.rspvor = vorticity;
  winds.rspdiv = divergence;
  winds.rspu = zeros(trans.nspec2);
  winds.rspv = zeros(trans.nspec2);
  winds.nfld = 1;
  winds.nsmax = truncation;
  winds.ncoeff = trans.nspec2;
  call(trans_vordiv_to_UV(&winds));
  expect_spectra("spectral U", winds.rspu, 1, 270434857.726404);
  expect_spectra("spectral V", winds.rspv, 1, 202692389.885694);

  double* grid = zeros(blocks * nproma * 4);
  struct DirTransAdj_t adjoint = new_dirtrans_adj(&trans);
  DESCRIBE(adjoint, grid);
  call(trans_dirtrans_adj(&adjoint));
  expect_grid("adjoint of the direct", grid, 4,
              (const double[]){0.000123480354891728, 0.000101640756684666, 31.319966611392,
                               31.3248251939854});
  expect_spectra("its input afterwards", scalars, 2, 0);
  free(vorticity);
  free(divergence);
}

static void check_towards_spectra(void) {
  double* grid = grid_from_noise(4);
  double* vorticity = zeros(trans.nspec2);
  double* divergence = zeros(trans.nspec2);
  double* scalars = spectra_from_noise(2, 4);
  struct DirTrans_t direct = new_dirtrans(&trans);
  DESCRIBE(direct, grid);
  call(trans_dirtrans(&direct));
  expect_spectra("direct vorticity", vorticity, 1, 2.97198745610846e-05);
  expect_spectra("direct divergence", divergence, 1, 3.06165449147953e-05);
  expect_spectra("direct scalars", scalars, 2, 19.0039518609068);

  vorticity = zeros(trans.nspec2);
  divergence = zeros(trans.nspec2);
  scalars = spectra_from_noise(2, 4);
  struct InvTransAdj_t adjoint = new_invtrans_adj(&trans);
  DESCRIBE(adjoint, grid);
  call(trans_invtrans_adj(&adjoint));
  expect_spectra("adjoint vorticity", vorticity, 1, 11110992305.474);
  expect_spectra("adjoint divergence", divergence, 1, 11236180115.2131);
  expect_spectra("adjoint scalars", scalars, 2, 59721.200419981);
  free(grid);
}

static void check_inquiry(void) {
  call(trans_inquire(&trans, "rmu,rgw,rlapin,nnmeng,ndglu,nmyms,nasm0,nvalue"));
  call(trans_inquire(&trans, "nfrstlat,nlstlat,nptrfrstlat,nsta,nonl"));
  expect("rmu", fingerprint(trans.rmu, rings), 43.5654947447222);
  expect("rgw", fingerprint(trans.rgw, rings), 1.93687755929014);
  expect("rlapin", fingerprint(trans.rlapin, truncation + 4), 38711628175417.8);
  expect("nnmeng", trans.nnmeng[4], 16);
  expect("ndglu", trans.ndglu[truncation], 6);
  expect("an unknown name", trans_inquire(&trans, "nothing"), -4);
  for (int i = 0; i < trans.nump; ++i) {
    failures += trans.nvalue[trans.nasm0[trans.nmyms[i]] - 1] != trans.nmyms[i];
  }
  const int band = trans.my_region_NS - 1;
  const int* counts = trans.nonl + (trans.my_region_EW - 1) * (rings + trans.n_regions_NS - 1);
  int points = 0;
  for (int i = 0; i <= trans.nlstlat[band] - trans.nfrstlat[band]; ++i) {
    points += counts[trans.nptrfrstlat[band] - 1 + i];
  }
  failures += points != trans.ngptot;
}

int main(int argc, char** argv) {
  (void)argv;
  int lengths[rings];
  for (int i = 0; i < rings / 2; ++i) lengths[i] = lengths[rings - 1 - i] = 20 + 4 * i;
  for (int i = 0; i < all_fields; ++i) first_rank[i] = 1;
  call(trans_use_mpi(argc > 1));
  call(trans_init());
  call(trans_new(&trans));
  call(trans_set_resol(&trans, rings, lengths));
  call(trans_set_trunc(&trans, truncation));
  call(trans_setup(&trans));
  blocks = (trans.ngptot + nproma - 1) / nproma;
  check_towards_the_grid();
  check_towards_spectra();
  check_inquiry();
  call(trans_delete(&trans));
  call(trans_finalize());
  return failures > 0;
}
