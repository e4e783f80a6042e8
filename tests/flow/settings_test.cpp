#include <map>

#include "flow/decks.hpp"
#include "keel/flow/initial_fields.hpp"

namespace keel::test {
namespace {

using namespace flow;
using ::testing::ElementsAre;

std::string refusal_of_lines(const std::string& lines, int dimensions = 2) {
  return error_of(Status::bad_input, [&] { flow_settings(dimensions, lines); });
}

const std::string channel =
    "geometry.is_periodic = 0 1\nns.lo_bc = 1 0\nns.hi_bc = 2 0\nxlo.velocity = 3 1 7\n";

TEST(FlowDecks, DoNotReadHalfOfANumber) {
  for (const std::string line :
       {"ns.vel_visc_coef = 5 * 0.01", "ns.vel_visc_coef = 1 e-3", "ns.gravity = 0 -9.8 0"})
    EXPECT_THAT(refusal_of_lines(line + "\n"), HasSubstr("one number")) << line;
  EXPECT_EQ(flow_settings(2, "ns.vel_visc_coef = 0.5 0.7 // was 1\n").physics.viscosity, 0.5);
}

TEST(FlowDecks, InACheckpointMeanWhatTheyMeantToItsRun) {
  const auto stored = [](const auto&) {
    return periodic_flow_deck + "keel.dim = 2\nns.gravity = 0 -9.8\n";
  };
  EXPECT_EQ(read_job({.restart = "chk"}, stored).settings.physics.gravity, 0);
}

TEST(FlowDecks, SayWhichValuesHaveNoEffect) {
  const Settings settings =
      flow_settings(2, channel + "xhi.temp = 2\nprob.probtype = 4\nprob.density_ic = 1000\n");
  EXPECT_THAT(settings.notes, ElementsAre(HasSubstr("xhi.temp has no effect"),
                                          HasSubstr("unless xlo.density is set")));
}

TEST(FlowDecks, ThoseThatIamrShipsAreReadOrRefusedByName) {
  KEEL_SKIP_WITHOUT_REFERENCE("flow/shipped");
  const std::map<std::string, std::string> lacking{{"_rz", "r-z"},
                                                   {"_bds", "BDS"},
                                                   {"articles", "tracer particles"},
                                                   {"forced", "forced turbulence"},
                                                   {"square_grid", "Square-Grid"}};
  int read = 0;
  for (const auto& file :
       std::filesystem::recursive_directory_iterator(reference_path("flow/shipped"))) {
    if (file.is_directory() || file.path().extension() == ".md") continue;
    const std::string path = file.path().lexically_relative(reference_path("flow/shipped"));
    SCOPED_TRACE(path);
    const auto feature = std::find_if(lacking.begin(), lacking.end(), [&](const auto& item) {
      return path.find(item.first) != std::string::npos;
    });
    const auto work = [&] { return read_job({.deck = file.path()}, {}); };
    if (feature != lacking.end()) {
      const std::string refusal = error_of(Status::bad_input, work);
      EXPECT_THAT(refusal, HasSubstr(feature->second));
      EXPECT_THAT(refusal, Not(HasSubstr("unknown key")));
      continue;
    }
    const Job job = work();
    EXPECT_EQ(job.settings.domain.dimensions, path.find(".2d.") != std::string::npos ? 2 : 3);
    EXPECT_EQ(read_job({.restart = "chk"}, [&](const auto&) { return job.deck_text; }).deck_text,
              job.deck_text);
    ++read;
  }
  EXPECT_EQ(read, 40);
}

TEST(FlowDecks, TakeTheirDimensionFromTheOptionThenTheNameThenTheLists) {
  const auto dimensions = [](const std::string& name, const std::string& lines, int option = 0) {
    return read_job({.deck = name, .dimensions = option, .deck_text = periodic_flow_deck + lines},
                    {})
        .settings.domain.dimensions;
  };
  EXPECT_EQ(dimensions("inputs.2d", "", 3), 3);
  EXPECT_EQ(dimensions("run3d/inputs_2D.box", ""), 2);
  EXPECT_EQ(dimensions("inputs.2d", "keel.dim = 3"), 3);
  EXPECT_EQ(dimensions("re32dense", ""), 3);
  EXPECT_EQ(dimensions("inputs", "amr.n_cell = 8 8"), 2);
  EXPECT_THAT(
      error_of(Status::bad_input,
               [&] { dimensions("inputs", "#if AMREX_SPACEDIM == 2\namr.n_cell = 8 8\n#endif"); }),
      HasSubstr("ambiguous"));
}

TEST(FlowDecks, SpellBoundariesEitherWay) {
  for (const std::string& lines :
       {channel, std::string("geometry.is_periodic = 0 1\nxlo.type = \"Mass_Inflow\"\nxhi.type = "
                             "po\nxlo.velocity = 3 1\n")}) {
    const Settings settings = flow_settings(2, lines + "xlo.y_velocity_function = y * t");
    const Boundary& inflow = settings.boundaries[0][0];
    EXPECT_EQ(inflow.kind, BoundaryKind::inflow);
    EXPECT_EQ(settings.boundaries[0][1].kind, BoundaryKind::outflow);
    EXPECT_EQ(settings.boundaries[1][1].kind, BoundaryKind::periodic);
    EXPECT_EQ(inflow.velocity[0]({}, 0), 3);
    EXPECT_EQ(inflow.velocity[1]({0, 2, 0}, 4), 8);
    EXPECT_EQ(inflow.velocity[2]({}, 0), 0);
  }
  const Boundary lid = flow_settings(2, channel + "ns.lo_bc = 5 0").boundaries[0][0];
  EXPECT_EQ(lid.velocity[0].constant, 0);
  EXPECT_EQ(lid.velocity[1].constant, 1);
  EXPECT_EQ(flow_settings(2, channel + "ns.hi_bc = 1 0\nxhi.velocity = 3 0").boundaries[0][1].kind,
            BoundaryKind::inflow);
}

TEST(FlowDecks, AreRefusedWithThePlaceAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {channel + "ns.hi_bc = 5 0",
       "inputs:13: error: xlo is an inflow, but the domain has no outflow"},
      {channel + "xhi.type = nsw", "xhi.type is boundary 5, but ns.hi_bc gives it 2"},
      {channel + "xhi.pressure = 1", "a pressure other than 0"},
      {channel + "xlo.type = pressure_inflow", "keel does not have xlo.type = pressure_inflow"},
      {"geometry.is_periodic = 1 0", "ylo has no boundary"},
      {"ns.lo_bc = 4 0", "its axis is periodic"},
      {"ns.cfll = 1",
       "inputs:10: error: unknown key \"ns.cfll\"\n   10 | ns.cfll = 1\n  Did you mean "
       "\"ns.cfl\"?"},
      {"max_step = -1", "nothing ends the run"},
      {"amr.n_cell = 16", "amr.n_cell has 1 value"},
      {"geometry.prob_lo = 0 1", "runs from 1 to 1 along y"},
      {"amr.max_level = 1 amr.ref_ratio = 3", "a refinement ratio of 3"},
      {"amr.max_level = 20 amr.ref_ratio = 4", "the limit is 2^30"},
      {"amr.refinement_indicators = a", "\"a\" has no test"},
      {"amr.refinement_indicators = a amr.a.value_less = 1 amr.a.field_name = temp",
       "no field \"temp\""},
      {"prob.probtype = 7", "is a 3D problem"},
      {"prob.probtype = 11", "has no speed"},
      {"eb2.geom_type = sphere", "lacks the key \"eb2.sphere_radius\""},
      {"keel.probes = 0.5 0.5 0.5 2", "probe 2 is outside the domain"},
      {"prob.density_function = 1 +", "the formula for prob.density_function"}};
  for (const auto& [lines, cause] : cases) EXPECT_THAT(refusal_of_lines(lines), HasSubstr(cause));
}

TEST(FlowDecks, GiveRefinementLevelByLevel) {
  const Refinement refinement = flow_settings(2, R"(amr.max_level = 3
amr.ref_ratio = 4 2
amr.refinement_indicators = spin edge
amr.spin.vorticity_greater = 5
amr.edge.adjacent_difference_greater = 1 2
amr.edge.field_name = density
amr.edge.max_level = 2
amr.unlisted.value_less = 1)")
                                    .refinement;
  EXPECT_THAT(refinement.ratios, ElementsAre(4, 2, 2));
  ASSERT_EQ(refinement.indicators.size(), 2);
  EXPECT_THAT(refinement.indicators[0].thresholds, ElementsAre(5, 10, 20));
  EXPECT_THAT(refinement.indicators[1].thresholds, ElementsAre(1, 2, 2));
  EXPECT_EQ(refinement.indicators[1].test, Indicator::Test::difference);
  EXPECT_EQ(refinement.indicators[1].quantity, Quantity::density);
  EXPECT_EQ(refinement.indicators[1].max_level, 2);
}

TEST(FlowDecks, MayFixTheGrids) {
  const Folder folder;
  const std::string lines =
      "amr.max_level = 2 amr.regrid_file = " +
      folder.write("grids", "1\n2\n((4,4) (7,9) (0,0))\r\n((0,1) (2,3) (0,0))\n").string();
  const auto grids = flow_settings(2, lines).refinement.fixed_grids.value_or(
      std::vector<std::vector<CellRange>>{});
  ASSERT_EQ(grids.size(), 2);
  ASSERT_EQ(grids[0].size(), 2);
  EXPECT_EQ(grids[0][0].last, (Int3{7, 9, 0}));
  EXPECT_TRUE(grids[1].empty());
  EXPECT_THAT(refusal_of_lines(lines + "\namr.n_cell = 8 8"), HasSubstr("boxes inside the domain"));
}

TEST(FlowDecks, ChooseThePlottedFieldsInIamrsOrder) {
  using enum Quantity;
  EXPECT_THAT(
      flow_settings(
          2, "amr.derive_plot_vars = avg_pressure diveru mag_vort eb2.geom_type = all_regular")
          .output.plotted,
      ElementsAre(x_velocity, y_velocity, density, tracer, gradpx, gradpy, mag_vort, avg_pressure,
                  vfrac));
  EXPECT_THAT(flow_settings(3, "amr.plot_vars = z_velocity").output.plotted,
              ElementsAre(z_velocity));
}

TEST(FlowDecks, CountSomeLimitsFromTheRestart) {
  const Moment end =
      flow_settings(2, "max_step = 50 num_steps = 10 stop_time = 9 stop_interval = 2")
          .time.end_after({45, 1});
  EXPECT_EQ(end.step, 50);
  EXPECT_EQ(end.time, 3);
}

TEST(FlowDecks, HaveTheirKeysInTheManual) {
  EXPECT_THAT(read_file(source_path("docs/flow-keys.md")),
              HasSubstr(std::string(trimmed(key_reference()))));
}

TEST(InitialFields, GiveIamrsTotalsOnUniformMeshes) {
  KEEL_SKIP_WITHOUT_REFERENCE("flow/expected.json");
  int compared = 0;
  for (const auto& item : expected_flow_cases()) {
    const Settings settings = settings_of_case(item);
    const nlohmann::json& start = item["initial"];
    if (settings.body.exists() || start["cells_per_level"].size() > 1) continue;
    const Domain& domain = settings.domain;
    const InitialFields fields(settings);
    const double volume = domain.spacing(0) * domain.spacing(1) * domain.spacing(2);
    std::map<std::string, double> totals;
    for (int n = 0; n < domain.cells[0] * domain.cells[1] * domain.cells[2]; ++n) {
      const Int3 cell{n % domain.cells[0], n / domain.cells[0] % domain.cells[1],
                      n / domain.cells[0] / domain.cells[1]};
      Real3 position;
      for (int d = 0; d < 3; ++d)
        position[d] = domain.lower[d] + (cell[d] + 0.5) * domain.spacing(d);
      const PointState state = fields(position);
      totals["mass"] += volume * state.density;
      totals["tracer_square_integral"] += volume * state.tracers[0] * state.tracers[0];
      for (const double speed : state.velocity)
        totals["kinetic_energy"] += volume * state.density * speed * speed / 2;
    }
    for (const auto& [name, total] : totals) {
      // IAMR has projected the velocity by then.
      const double tolerance = name == "kinetic_energy" ? 1e-6 : 1e-12;
      EXPECT_NEAR(total, start[name], tolerance * std::max(1.0, total))
          << item["deck"] << " " << name;
    }
    ++compared;
  }
  EXPECT_EQ(compared, 9);
}

TEST(InitialFields, FollowFormulasWhereThereAreSome) {
  const Settings settings = flow_settings(
      2,
      "strt_time = 2\nprob.probtype = 6 prob.density_ic = 4 prob.interface_width = 0.01\n"
      "ns.do_temp = 1 ns.temp_cond_coef = 1\nprob.y_velocity_function = (x + 1) * t + z # comment");
  const PointState state = InitialFields(settings)({0, 0, 0.5});
  EXPECT_EQ(state.velocity, (Real3{0, 2, 0}));
  EXPECT_EQ(state.density, 0.25);
  EXPECT_EQ(state.temperature, 4);
  EXPECT_EQ(state.tracers[0], 1);
}

}  // namespace
}  // namespace keel::test
