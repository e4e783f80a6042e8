// Results, probes, averages and pictures.
#include "keel/wind/exodus_reader.hpp"
#include "wind/runs.hpp"

namespace keel::test {
namespace {

TEST(Results, HoldTheMeshAndARecordAtEachMultipleOfTheFrequencyAndAtTheEnd) {
  const Folder folder;
  run_wind(folder, channel_deck(folder),
           {steps(5), in_realm("output.output_frequency=2"),
            in_realm("output.output_data_base_name=out/a.e")});
  const wind::ExodusReader reader(folder / "out/a.e");
  const wind::Mesh read = reader.mesh();
  const wind::Mesh made = wind::generate_mesh("generated:24x8|bbox:0,0,3,1|sideset:xXyY", {});

  EXPECT_LT(largest_difference(reader.times(), {0, 0.1, 0.2, 0.25}), 1e-15);
  EXPECT_THAT(reader.nodal_names(),
              ::testing::ElementsAre("velocity_x", "velocity_y", "pressure", "tau_wall",
                                     "vorticity_z", "q_criterion"));
  EXPECT_TRUE(read.coordinates == made.coordinates);
  EXPECT_EQ(read.blocks[0].nodes, made.blocks[0].nodes);
  EXPECT_EQ(read.side_sets[3].name, "top");
  EXPECT_TRUE(read.side_sets[3].sides == made.side_sets[3].sides);
}

TEST(Results, CanStartAnotherRun) {
  const Folder folder;
  run_wind(folder, channel_deck(folder), {});
  const auto summary =
      run_wind(folder, folder / "channel.yaml",
               {in_realm("mesh=channel.e"), in_realm("output.output_data_base_name=next.e"),
                in_options("input_variables_from_file={velocity: velocity, pressure: pressure}")});

  EXPECT_NEAR(summary["time"], 0.2, 1e-15);
  for (const char* name : {"velocity_y", "pressure"})
    EXPECT_EQ(nodal(folder / "next.e", name, 0), nodal(folder / "channel.e", name));
}

TEST(Results, MarkTheElementsOfHoles) {
  const Folder folder;
  run_wind(folder, wind_example("cylinder"),
           small_cylinder() +
               Words{steps(0), in_realm("output.output_variables=[iblank, iblank_cell]")});
  const wind::ExodusReader reader(folder / "cylinder.e");
  const Numbers cells = reader.read_record("vals_elem_var1eb2", 0);

  EXPECT_EQ(cells[0], 1);
  EXPECT_EQ(cells[15 * 40 + 16], 0);
  EXPECT_EQ(reader.read_record("vals_elem_var1eb1", 0)[11], -1);
}

TEST(Probes, InterpolateOnLinesAndPlanesAndSayWhereThereIsNoFluid) {
  const Folder folder;
  run_wind(
      folder, channel_deck(folder),
      {in_realm("mesh=generated:24x8|bbox:0,0,3,1|distort:0.03|sideset:xXyY|names:left,right,"
                "bottom,top"),
       in_realm("data_probes={output_frequency: 2, specifications: [{"
                "output_variables: [{field_name: current_coordinates}, {field_name: pressure}],"
                "line_of_site_specifications: [{name: line, number_of_points: 5, tail_coordinates: "
                "[0, 0], tip_coordinates: [3.6, 0.7]}],"
                "plane_specifications: [{name: cuts/plane, corner_coordinates: [1, 0.2], "
                "edge1_vector: [1, 0], edge2_vector: [0, 0.5],"
                "edge1_numPoints: 3, edge2_numPoints: 2}]}]}")});
  const std::vector<Numbers> line = table_in(folder / "line_0.dat");
  const std::vector<Numbers> plane = table_in(folder / "cuts/plane_0000002_0.dat");

  ASSERT_EQ(line.size(), 5U);
  EXPECT_NEAR(line[0][5], nodal(folder / "channel.e", "pressure")[0], 1e-7);
  EXPECT_LT(
      largest_difference(Numbers(line[2].begin(), line[2].end() - 1), {0.1, 1.8, 0.35, 1.8, 0.35}),
      1e-9);
  EXPECT_TRUE(std::isnan(line[4][5]));
  ASSERT_EQ(plane.size(), 6U);
  EXPECT_LT(largest_difference(Numbers(plane[4].begin(), plane[4].end() - 1),
                               {0, 1, 1, 1.5, 0.7, 1.5, 0.7}),
            1e-9);
}

TEST(Averages, AreThoseOfTheRecords) {
  const Folder folder;
  run_wind(folder, channel_deck(folder),
           {in_realm("turbulence_averaging.specifications.0={name: one, "
                     "reynolds_averaged_variables: [velocity], compute_reynolds_stress: yes}"),
            in_realm("output.output_variables=[velocity, velocity_ra_one, reynolds_stress]")});
  const double first = nodal(folder / "channel.e", "velocity_x", 1)[40];
  const double second = nodal(folder / "channel.e", "velocity_x", 2)[40];

  EXPECT_GT(std::abs(first - second), 0.01);
  EXPECT_NEAR(nodal(folder / "channel.e", "velocity_ra_one_x")[40], (first + second) / 2, 1e-14);
  EXPECT_NEAR(nodal(folder / "channel.e", "reynolds_stress_xx")[40],
              std::pow(first - second, 2) / 4, 1e-14);
}

TEST(Averages, LastToTheEndOfTheirSpanWhateverTheRounding) {
  const auto stress = [](const std::string& span) {
    const Folder folder;
    run_wind(folder, channel_deck(folder),
             {steps(3), in_time("time_step=0.1"),
              in_realm("turbulence_averaging={time_filter_interval: " + span +
                       ", specifications: [{name: one, "
                       "reynolds_averaged_variables: [velocity], compute_reynolds_stress: yes}]}"),
              in_realm("output.output_variables=[reynolds_stress]")});
    return nodal(folder / "channel.e", "reynolds_stress_xx")[40];
  };
  EXPECT_GT(stress("0.3"), 0);
  EXPECT_EQ(stress("0.3"), stress("1"));
}

TEST(Averages, GiveTheResolvedStressWithItsMeanAndDensity) {
  const Folder folder;
  run_wind(
      folder, wind_example("vortex"),
      {steps(1), in_realm("material_properties.specifications.0.value=2"),
       in_realm("turbulence_averaging.specifications.0={name: a, compute_resolved_stress: yes}"),
       in_realm("output.output_variables=[velocity, resolved_stress]")});
  EXPECT_NEAR(nodal(folder / "vortex.e", "resolved_stress_xx")[7],
              2 * std::pow(nodal(folder / "vortex.e", "velocity_x")[7], 2), 1e-14);
}

TEST(Parts, ThatShareANameAreAllMeantByIt) {
  const auto drag = [](const std::string& mesh) {
    const Folder folder;
    run_wind(folder, channel_deck(folder),
             {in_realm("mesh=generated:" + mesh),
              in_realm("post_processing.0={output_file_name: forces.dat, target_name: top}")});
    return table_in(folder / "forces.dat").back()[4];
  };
  const double whole = drag("8x4|bbox:0,0,2,1|sideset:xX|sideset:yY|names:left,right,bottom,top");
  EXPECT_GT(whole, 0);
  EXPECT_NEAR(drag("4x4|offset:7,7|bbox:0,0,1,1|block:block_1|sideset:xyY|names:left,bottom,top"
                   "|joined:4x4|bbox:3,3,5,5|scale:0.25,0.25|offset:1,0|block:block_1|sideset:XyY|"
                   "names:right,bottom,top"),
              whole, 1e-6 * whole);
}

TEST(DerivedFields, FindTheSpinOfAVortexCore) {
  const Folder folder;
  run_wind(folder, wind_example("vortex"),
           {steps(0), in_realm("output.output_variables=[vorticity, q_criterion, lambda_ci]")});

  EXPECT_NEAR(nodal(folder / "vortex.e", "vorticity_z")[0], 2 * M_PI, 0.011);
  EXPECT_NEAR(nodal(folder / "vortex.e", "q_criterion")[0], M_PI * M_PI, 0.04);
  EXPECT_NEAR(nodal(folder / "vortex.e", "lambda_ci")[0], M_PI, 0.006);
}

TEST(Plot, DrawsResultsAndListsTheirFields) {
  const Folder folder;
  run_wind(folder, wind_example("boundary_layer"), small_boundary_layer() + Words{steps(1)});
  const Words plot{"plot", "boundary_layer.e", "-o"};

  EXPECT_EQ(
      run_keel(folder, plot + Words{"a.png", "--field", "velocity", "--slice", "z=50"}).status, 0);
  EXPECT_EQ(
      run_keel(folder, plot + Words{"b.png", "--field", "velocity", "--slice", "y=50", "--mesh"})
          .status,
      0);
  EXPECT_THAT(read_file(folder / "a.png"), ::testing::StartsWith("\x89PNG"));
  EXPECT_NE(read_file(folder / "a.png"), read_file(folder / "b.png"));
  EXPECT_THAT(run_keel(folder, plot + Words{"c.png", "--field", "temprature"}).output,
              HasSubstr("Did you mean \"temperature\"?"));
  EXPECT_THAT(run_keel(folder, plot + Words{"c.png", "--slice", "z=-1"}).output,
              HasSubstr("Choose from 0 to 400"));
}

TEST(Plot, RefusesASliceOfAFlatMesh) {
  const Folder folder;
  run_wind(folder, channel_deck(folder), {});

  EXPECT_EQ(run_keel(folder, {"plot", "channel.e", "-o", "a.png", "--slice", "x=1"}).status, 2);
}

TEST(Log, TakesWhatARunPrintsAndReplacesNoData) {
  const Folder folder;
  const Words command{"run", "-i", channel_deck(folder), "-o"};

  EXPECT_THAT(run_keel(folder, command + Words{"channel.log"}).output,
              Not(HasSubstr("Mean System Norm")));
  EXPECT_EQ(count_of(read_file(folder / "channel.log"), "Mean System Norm"), 2);
  for (const char* name : {"channel.yaml", "channel.e"})
    EXPECT_EQ(run_keel(folder, command + Words{name}).status, 2);
}

TEST(Check, PredictsTheMemoryOfARun) {
  for (const char* name : {"cylinder", "boundary_layer", "plate"}) {
    const Folder folder;
    const double used =
        summary_of(folder, {"run", wind_example(name), steps(1)})["peak_device_bytes"];
    const double predicted = summary_of(
        folder, {"check", wind_example(name), "--device-memory", "1GiB"})["device_bytes_per_rank"];

    EXPECT_NEAR(predicted / used, 1.05, 0.1) << name;
  }
  const Outcome outcome = run_keel(Folder(), {"check", wind_example("boundary_layer"), "--ranks",
                                              "2", "--device-memory", "20MiB"});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.output, HasSubstr("Use at least"));
}

TEST(Check, PredictsTheMemoryOfARank) {
  const Folder folder;
  const Words deck{wind_example("boundary_layer"), steps(1)};
  const double used = summary_of(folder, Words{"run"} + deck, 4)["peak_device_bytes"];
  const auto check =
      summary_of(folder, Words{"check"} + deck + Words{"--ranks", "4", "--device-memory", "1GiB"});

  EXPECT_NEAR(check["device_bytes_per_rank"].get<double>() / used, 1.05, 0.1);
  EXPECT_EQ(check["fewest_ranks"], 1);
}

TEST(Check, SeeksDonors) {
  const Words command = Words{"check", wind_example("cylinder")} + small_cylinder();
  const Outcome moved = run_keel(
      Folder(), command + Words{in_realm("mesh_transformation.0={mesh_parts: ring, motion: [{type: "
                                         "translation, displacement: [6, 0]}]}")});

  EXPECT_THAT(run_keel(Folder(), command).output, HasSubstr("fringe nodes"));
  EXPECT_EQ(moved.status, 2);
  EXPECT_THAT(moved.output, HasSubstr("have no donor"));
}

}  // namespace
}  // namespace keel::test
