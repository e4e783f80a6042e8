/* Times TCo399 transforms through the C interface, so that one program measures keel and ecTrans.
 * Usage: transi_step FIELDS STEPS. Prints the least processor time of an inverse plus a direct. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "ectrans/transi.h"

enum { truncation = 399, rings = 800 };

int main(int argc, char** argv) {
  if (argc != 3 || atoi(argv[1]) < 1 || atoi(argv[2]) < 1) {
    fputs("usage: transi_step FIELDS STEPS\n", stderr);
    return 2;
  }
  const int fields = atoi(argv[1]);
  int lengths[rings];
  for (int i = 0; i < rings / 2; ++i) lengths[i] = lengths[rings - 1 - i] = 20 + 4 * i;
  struct Trans_t trans;
  trans_use_mpi(0);
  trans_new(&trans);
  trans_set_resol(&trans, rings, lengths);
  trans_set_trunc(&trans, truncation);
  int code = trans_setup(&trans);

  const size_t values = (size_t)trans.nspec2 * fields;
  double* spectra = calloc(values, sizeof(double));
  double* points = calloc((size_t)trans.ngptot * fields, sizeof(double));
  for (size_t i = 0; spectra != NULL && i < values; ++i)
    spectra[i] = (double)rand() / RAND_MAX - 0.5;
  double least = 1e300;
  for (int step = 0; step < atoi(argv[2]) && code == TRANS_SUCCESS; ++step) {
    struct InvTrans_t inverse = new_invtrans(&trans);
    struct DirTrans_t direct = new_dirtrans(&trans);
    inverse.nscalar = direct.nscalar = fields;
    inverse.rspscalar = direct.rspscalar = spectra;
    direct.rgp = inverse.rgp = points;
    const clock_t start = clock();
    code = trans_invtrans(&inverse);
    if (code == TRANS_SUCCESS) code = trans_dirtrans(&direct);
    const double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    if (seconds < least) least = seconds;
  }
  if (code == TRANS_SUCCESS) printf("%d fields: %.4f s\n", fields, least);
  if (code != TRANS_SUCCESS) fprintf(stderr, "%s\n", trans_error_msg(code));
  free(spectra);
  free(points);
  return code != TRANS_SUCCESS;
}
