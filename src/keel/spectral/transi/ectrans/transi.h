/* keel's spherical-harmonic transforms under the names of ecTrans's C interface, so that programs
 * written for that compile unchanged. Positions in the inquiry arrays, and ranks, count from 1.
 *
 * Calls return TRANS_SUCCESS or a negative code, which trans_error_msg() explains. The fields of
 * the transforms may be in host or in GPU memory. Calls are collective, and not thread-safe.
 */
#ifndef KEEL_ECTRANS_TRANSI_H
#define KEEL_ECTRANS_TRANSI_H

/* NOLINTBEGIN: the names are given, and this is C. */

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef int _bool;

enum {
  TRANS_SUCCESS = 0,
  TRANS_ERROR = -1,
  TRANS_NOTIMPL = -2,
  TRANS_MISSING_ARG = -3,
  TRANS_UNRECOGNIZED_ARG = -4,
  TRANS_STALE_ARG = -5
};

/* Values for Trans_t.fft, which has no effect. */
enum { TRANS_FFT992 = 1, TRANS_FFTW = 2 };

/* After a failed call, the text for its code includes the cause and the remedy. */
const char* trans_error_msg(int code);

/* Settings, before trans_init(). The radius is 6371220 m unless set. */
int trans_use_mpi(_bool wanted);
int trans_set_radius(double metres);

/* Accepted without effect: each rank holds all fields, in one band of the grid. */
int trans_set_nprtrv(int field_sets); /* Only 1 is implemented. */
int trans_set_nprgpew(int regions);
int trans_set_leq_regions(_bool equal_areas);
int trans_set_handles_limit(int limit);

/* Takes the GPU if there is one. The variable KEEL_DEVICE=cpu or gpu chooses. */
int trans_init(void);
int trans_finalize(void);

/* One grid and truncation. */
struct Trans_t {
  /* Inputs of trans_setup(). */
  int ndgl;     /* rings */
  int* nloen;   /* their lengths, or NULL for a regular grid */
  int nlon;     /* the length of a regular grid's rings; 2 ndgl unless set */
  int nsmax;    /* the truncation; without one, only the grid can be scattered and gathered */
  _bool lsplit; /* whether two ranks may share a ring */
  int llatlon;
  int flt;
  int fft;
  _bool ldlam;

  /* Set by trans_setup(). The ending g means global, and mx the largest on any rank. */
  int handle, myproc, nproc;
  int nspec, nspec2, nspec2g, nspec2mx; /* complex coefficients, and real values */
  int nump;                             /* zonal wavenumbers */
  int ngptot, ngptotg, ngptotmx;        /* grid points */
  int nprtrw, nprtrns;
  int n_regions_NS, n_regions_EW, my_region_NS, my_region_EW;
  int nfrstloff, nptrfloff; /* nfrstlat and nptrfrstlat of this rank, less 1 */
  int nlei3, nspolegl;      /* the extents of rpnm */

  /* Set by trans_inquire(), and valid until trans_delete(). */
  int* nmyms;     /* [nump] this rank's wavenumbers */
  int* nasm0;     /* [nsmax + 1] where each starts in a spectral field, or -99 */
  int* nvalue;    /* [nspec2] the degree of each value */
  int* mvalue;    /* [nspec2] its order */
  int* numpp;     /* [nprtrw] nump of each rank */
  int* npossp;    /* [nprtrw + 1] where each rank's values start, if all are put in a row */
  int* ndim0g;    /* [nsmax + 1] where each wavenumber starts in that row */
  int* nallms;    /* [nsmax + 1] the wavenumbers of all ranks in a row */
  int* nptrms;    /* [nprtrw] where each rank's start in nallms */
  int* ngptotl;   /* [nproc] ngptot of each rank */
  int* n_regions; /* [n_regions_NS] all 1 */
  int *nfrstlat, *nlstlat; /* [n_regions_NS] each band's first and last ring */
  int *nsta, *nonl; /* [ndgl + n_regions_NS - 1] first point and count of each piece of a ring */
  int *nptrfrstlat, *nptrlstlat; /* [n_regions_NS] each band's first and last piece */
  int* nptrlat;                  /* [ndgl] each ring's first piece */
  _bool* ldsplitlat;             /* [ndgl] whether it has several */
  int *nultpp, *nptrls; /* [nproc] the number of rings that each rank transforms, and the first */
  int* nnmeng;          /* [ndgl] the highest wavenumber of each ring */
  int* ndglu;           /* [nsmax + 1] the rings per hemisphere that carry each wavenumber */
  double *rmu, *rgw;    /* [ndgl] the sines of the latitudes, and their weights */
  double* rlapin;       /* [nsmax + 4] -a^2 / (n (n + 1)) from n = -1 */
  int* npms;            /* [nsmax + 1] where each wavenumber starts in rpnm, from 0 */
  double* rpnm; /* [nspolegl][nlei3] P(n, m) on the northern rings, n falling from nsmax + 1 */
};

int trans_new(struct Trans_t* trans);
int trans_set_resol(struct Trans_t* trans, int ndgl, const int* nloen);
int trans_set_trunc(struct Trans_t* trans, int nsmax);
int trans_setup(struct Trans_t* trans);
int trans_inquire(struct Trans_t* trans, const char* names); /* such as "nasm0,rmu" */
int trans_delete(struct Trans_t* trans);

/* Accepted without effect, as there are no tables to store. No file is read or written. */
int trans_set_read(struct Trans_t* trans, const char* path);
int trans_set_write(struct Trans_t* trans, const char* path);
int trans_set_cache(struct Trans_t* trans, const void* cache, size_t bytes);

/* These return TRANS_NOTIMPL. */
int trans_set_resol_lonlat(struct Trans_t* trans, int nlon, int nlat);
int trans_set_resol_lam(struct Trans_t* trans, int nx, int ny, double dx, double dy);
int trans_set_trunc_lam(struct Trans_t* trans, int trunc_x, int trunc_y);

/* Each operation takes a struct from its new_ function, once.
 * Spectral arrays are [nspec2][fields], and grid arrays [ngpblks][fields][nproma]. */

/* Gives vorticity and divergence (lvordivgp), u, v, scalars, their northward derivatives
 * (lscalarders), eastward derivatives of u and v (luvder_EW), and of scalars (lscalarders). */
struct InvTrans_t {
  const double *rspscalar, *rspvor, *rspdiv;
  double* rgp;
  int nscalar, nvordiv, nproma, ngpblks;
  _bool lglobal;
  _bool lscalarders, luvder_EW, lvordivgp;
  struct Trans_t* trans;
  int count;
};
struct InvTrans_t new_invtrans(struct Trans_t* trans);
int trans_invtrans(struct InvTrans_t* operation);

/* Adds to the spectral arrays. */
struct InvTransAdj_t {
  double *rspscalar, *rspvor, *rspdiv;
  const double* rgp;
  int nscalar, nvordiv, nproma, ngpblks;
  _bool lglobal;
  _bool lscalarders, luvder_EW, lvordivgp;
  struct Trans_t* trans;
  int count;
};
struct InvTransAdj_t new_invtrans_adj(struct Trans_t* trans);
int trans_invtrans_adj(struct InvTransAdj_t* operation);

/* Takes u, v and scalars. */
struct DirTrans_t {
  double *rspscalar, *rspvor, *rspdiv;
  const double* rgp;
  int nscalar, nvordiv, nproma, ngpblks;
  _bool lglobal;
  struct Trans_t* trans;
  int count;
};
struct DirTrans_t new_dirtrans(struct Trans_t* trans);
int trans_dirtrans(struct DirTrans_t* operation);

/* Writes rgp, although ecTrans declares it const, and then zeroes the spectral arrays. */
struct DirTransAdj_t {
  double *rspscalar, *rspvor, *rspdiv;
  const double* rgp;
  int nscalar, nvordiv, nproma, ngpblks;
  _bool lglobal;
  struct Trans_t* trans;
  int count;
};
struct DirTransAdj_t new_dirtrans_adj(struct Trans_t* trans);
int trans_dirtrans_adj(struct DirTransAdj_t* operation);

/* Scatters rgpg[fields of this rank][ngptotg]. nfrom gives the rank that has each field. */
struct DistGrid_t {
  const double* rgpg;
  double* rgp;
  const int* nfrom;
  int nfld, nproma, ngpblks;
  struct Trans_t* trans;
  int count;
};
struct DistGrid_t new_distgrid(struct Trans_t* trans);
int trans_distgrid(struct DistGrid_t* operation);

/* The reverse. */
struct GathGrid_t {
  double* rgpg;
  const double* rgp;
  const int* nto;
  int nfld, nproma, ngpblks;
  struct Trans_t* trans;
  int count;
};
struct GathGrid_t new_gathgrid(struct Trans_t* trans);
int trans_gathgrid(struct GathGrid_t* operation);

/* Scatters rspecg[nspec2g][fields of this rank]. */
struct DistSpec_t {
  const double* rspecg;
  double* rspec;
  const int* nfrom;
  int nfld;
  struct Trans_t* trans;
  int count;
};
struct DistSpec_t new_distspec(struct Trans_t* trans);
int trans_distspec(struct DistSpec_t* operation);

/* The reverse. */
struct GathSpec_t {
  double* rspecg;
  const double* rspec;
  const int* nto;
  int nfld;
  struct Trans_t* trans;
  int count;
};
struct GathSpec_t new_gathspec(struct Trans_t* trans);
int trans_gathspec(struct GathSpec_t* operation);

/* Rank nmaster gets rnorm[nfld]. rmet[nsmax + 1], if given, weights the degrees. */
struct SpecNorm_t {
  const double *rspec, *rmet;
  double* rnorm;
  int nfld, nmaster;
  struct Trans_t* trans;
  int count;
};
struct SpecNorm_t new_specnorm(struct Trans_t* trans);
int trans_specnorm(struct SpecNorm_t* operation);

/* The spectra of u cos(latitude) and v cos(latitude). ncoeff is this rank's nspec2. */
struct VorDivToUV_t {
  const double *rspvor, *rspdiv;
  double *rspu, *rspv;
  int nfld, nsmax, ncoeff;
  int count;
};
struct VorDivToUV_t new_vordiv_to_UV(void);
int trans_vordiv_to_UV(struct VorDivToUV_t* operation);

#ifdef __cplusplus
}
#endif

/* NOLINTEND */

#endif
