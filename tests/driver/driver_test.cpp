#include "keel/driver/driver.hpp"

#include <limits>

#include "support/support.hpp"

namespace keel::test {
namespace {

using ::testing::ElementsAre;

/// Steps of 0.01, which record the labels of their files.
struct Ticker : Simulation {
  Moment moment;
  std::vector<Schedule> planned;
  Index steady_at = std::numeric_limits<Index>::max();
  Index stops_at = -1;
  std::vector<std::string> labels;

  Moment now() const override { return moment; }
  std::optional<std::string> advance(const Moment& horizon) override {
    while (true) {
      moment = {moment.step + 1, moment.time + 0.01};
      if (moment.step == stops_at) return "a full device";
      if (moment.step >= horizon.step || moment.time >= horizon.time || end_reason())
        return std::nullopt;
    }
  }
  std::optional<std::string> end_reason() const override {
    if (moment.step < steady_at) return std::nullopt;
    return "steady";
  }
  double cell_steps() const override { return 1; }
  std::string status() const override { return ""; }
  std::vector<Schedule>& schedules() override { return planned; }
  std::filesystem::path write(std::size_t /*schedule*/, const std::string& label) override {
    return labels.emplace_back(label);
  }
  void conclude() override {}

  Summary run(Index steps, double time, Index last_step) {
    planned = {Schedule::by_step(steps, time, moment)};
    Summary summary;
    drive(*this, {.end = {last_step, 1e9}, .is_restart = moment.step > 0}, StopRequest(),
          Folder().path(), summary);
    return summary;
  }
};

std::vector<std::string> labels_of(Index steps, double time, Index last_step, Moment start = {}) {
  Ticker ticker;
  ticker.moment = start;
  ticker.run(steps, time, last_step);
  return ticker.labels;
}

TEST(Schedule, ByStepWritesMultiplesAndTheLastStepOnce) {
  EXPECT_THAT(labels_of(5, -1, 12), ElementsAre("00000", "00005", "00010", "00012"));
  EXPECT_THAT(labels_of(5, -1, 10), ElementsAre("00000", "00005", "00010"));
  EXPECT_THAT(labels_of(-1, -1, 7), ElementsAre("00007"));
  EXPECT_THAT(labels_of(5, -1, 0), ElementsAre("00000"));
}

TEST(Schedule, ByTimeWritesAfterTheStepThatReachesAMultiple) {
  EXPECT_THAT(labels_of(0, 0.025, 9), ElementsAre("00000", "00003", "00005", "00008", "00009"));
  // Ten steps of 0.01 add up to just under 0.1.
  EXPECT_THAT(labels_of(0, 0.1, 12), ElementsAre("00000", "00010", "00012"));
  EXPECT_THAT(labels_of(0, 1e-30, 2), ElementsAre("00000", "00001", "00002"));
}

TEST(Schedule, GoesOnAfterARestartAsInTheWholeRun) {
  EXPECT_THAT(labels_of(7, 0.025, 9, {5, 0.05}), ElementsAre("00007", "00008", "00009"));
}

TEST(Driver, EndsWhenTheSimulationIsComplete) {
  Ticker ticker;
  ticker.steady_at = 6;
  const Summary summary = ticker.run(4, 0, 100);
  EXPECT_THAT(ticker.labels, ElementsAre("00000", "00004", "00006"));
  EXPECT_TRUE(summary.get<bool>("finished"));
  EXPECT_EQ(summary.get<std::string>("end_reason"), "steady");
}

TEST(Driver, WritesTheStepOfAnEarlyStopOnce) {
  for (const Index step : {3, 4}) {
    Ticker ticker;
    ticker.stops_at = step;
    EXPECT_FALSE(ticker.run(4, 0, 100).get<bool>("finished"));
    EXPECT_THAT(ticker.labels, ElementsAre("00000", "0000" + std::to_string(step)));
  }
}

/// Dumps every 0.025, of which the second fails, and checkpoints that are never due by themselves.
struct FailingDumps final : Ticker {
  Index saved_step = -1;
  Index saved_number = -1;

  std::filesystem::path write(std::size_t schedule, const std::string& label) override {
    if (schedule == 0 && moment.step > 0) throw Error(Status::failed, "no room", "Make some.");
    if (schedule == 1)
      std::tie(saved_step, saved_number) = std::pair(moment.step, planned[0].next_number);
    return label;
  }
};

TEST(Driver, SavesTheStateWhenAnotherOutputFails) {
  for (const Index last_step : {2, 100}) {
    FailingDumps run;
    run.planned = {{.interval = 0.025, .next_time = 0},
                   {.interval = 1, .next_time = 1, .is_checkpoint = true, .on_request_only = true}};
    Summary summary;
    EXPECT_THAT(error_of(Status::failed,
                         [&] {
                           drive(run, {.end = {last_step, 1e9}}, StopRequest(), Folder().path(),
                                 summary);
                         }),
                HasSubstr("no room"));
    EXPECT_EQ(run.saved_step, std::min<Index>(last_step, 3));
    EXPECT_EQ(run.saved_number, 1);
  }
}

}  // namespace
}  // namespace keel::test
