#include "ectrans/transi.h"
#include "keel/runtime/memory.hpp"
#include "support/program.hpp"

namespace keel::test {
namespace {

TEST(Transi, ACProgramGetsTheNumbersOfEcTrans) {
  const Folder folder;
  for (const int ranks : {1, 3}) {
    const Outcome outcome =
        Process(launch_words(program_path("transi_check"), {"mpi"}, ranks), folder.path()).wait();
    EXPECT_EQ(outcome.status, 0) << outcome.output;
    EXPECT_EQ(count_of(outcome.output, "adjoint scalars"), 1);
  }
}

TEST(Transi, FailuresGiveACodeAndTheCause) {
  Trans_t trans;
  trans_use_mpi(0);
  trans_new(&trans);
  EXPECT_EQ(trans_set_resol_lonlat(&trans, 360, 181), TRANS_NOTIMPL);
  EXPECT_EQ(trans_setup(&trans), TRANS_NOTIMPL);
  EXPECT_THAT(trans_error_msg(TRANS_NOTIMPL), HasSubstr("not implemented"));
  trans_new(&trans);
  EXPECT_EQ(trans_set_resol_lam(&trans, 32, 32, 1, 1), TRANS_NOTIMPL);

  trans_new(&trans);
  const std::array lengths{20, 24, 24, 20};
  trans_set_resol(&trans, 4, lengths.data());
  trans_set_trunc(&trans, 4);
  EXPECT_EQ(trans_setup(&trans), TRANS_ERROR);
  EXPECT_THAT(trans_error_msg(TRANS_ERROR), HasSubstr("cannot hold truncation 4"));
  trans_set_trunc(&trans, 3);
  ASSERT_EQ(trans_setup(&trans), TRANS_SUCCESS);

  std::vector<double> spectrum(trans.nspec2);
  std::vector<double> points(trans.ngptot);
  InvTrans_t inverse = new_invtrans(&trans);
  inverse.nscalar = 1;
  inverse.rspscalar = spectrum.data();
  InvTrans_t with_too_few_blocks = inverse;
  EXPECT_EQ(trans_invtrans(&inverse), TRANS_MISSING_ARG);
  with_too_few_blocks.rgp = points.data();
  with_too_few_blocks.nproma = 32;
  EXPECT_EQ(trans_invtrans(&with_too_few_blocks), TRANS_ERROR);
  EXPECT_EQ(trans_delete(&trans), TRANS_SUCCESS);
}

TEST(Transi, TakesArraysOnTheDevice) {
  Trans_t trans;
  trans_use_mpi(0);
  trans_new(&trans);
  trans.ndgl = 8;
  trans_set_trunc(&trans, 5);
  ASSERT_EQ(trans_setup(&trans), TRANS_SUCCESS);
  std::vector<double> mean(trans.nspec2);
  mean[0] = 3;
  const Buffer<double> spectrum("spectrum", mean);
  Buffer<double> points("points", trans.ngptot);
  wait_for_device();
  InvTrans_t inverse = new_invtrans(&trans);
  inverse.nscalar = 1;
  inverse.rspscalar = spectrum.view().data();
  inverse.rgp = points.view().data();
  ASSERT_EQ(trans_invtrans(&inverse), TRANS_SUCCESS);
  EXPECT_THAT(download(points.view()), ::testing::Each(::testing::DoubleNear(3, 1e-14)));
  EXPECT_EQ(trans_delete(&trans), TRANS_SUCCESS);
}

}  // namespace
}  // namespace keel::test
