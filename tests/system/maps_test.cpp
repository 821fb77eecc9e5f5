#include <fmt/format.h>

#include <numbers>

#include "support/fitting.hpp"

// Longitudes and latitudes, predictions on a grid, and the report's maps.
namespace shardgp::test {
namespace {

class Maps : public Fitting {
 protected:
  static Array field(const Array& lon, const Array& lat) {
    constexpr double degree = std::numbers::pi / 180;
    return (degree * lat).cos() * (degree * lon + 1).sin() + (degree * lat).sin();
  }
  // The globe is turned by `turn` degrees.
  static void write_globe(double turn = 0) {
    const Array lon = 360 * uniforms(200, 1) - 180;
    const Array lat = 160 * uniforms(200, 2) - 80;
    write("t.csv", "lat,lon,y", {lat, lon + turn, field(lon, lat) + 0.01 * normals(200, 3)});
  }
};

TEST_F(Maps, ASphereHasNoSeamWithAnyMethod) {
  write_globe();
  write_text("at.csv", "lon,lat\n-40,10\n320,10\n179.9999,30\n-179.9999,30\n0,90\n123,90\n");
  const Matrix at = read_table({"at.csv"});
  for (const char* method : {"exact", "neighbours --steps 10", "sgpr --inducing 30 --steps 20",
                             "deep --inducing 20 --steps 100"}) {
    SCOPED_TRACE(method);
    train(fmt::format("--sphere lon,lat --method {}", method));
    EXPECT_EQ(succeed("predict --model run --data at.csv --out p.csv").err, "");
    const Matrix found = read_table({"p.csv"}, {"mean", "variance"});
    EXPECT_TRUE(is_close(found.row(1), found.row(0), 1e-9));
    EXPECT_TRUE(is_close(found.row(3), found.row(2), 1e-4));
    EXPECT_TRUE(is_close(found.row(5), found.row(4), 1e-9));
    EXPECT_TRUE(is_close(found.col(0).head(4), field(at.col(0), at.col(1)).head(4), 0.2));
  }
}

TEST_F(Maps, NoMeridianIsSpecial) {
  write_globe();
  train("--sphere lon,lat --restarts 1");
  const double objective = summary("run")["/objective"];
  write_globe(217);
  train("--sphere lon,lat --restarts 1");
  EXPECT_NEAR(summary("run")["/objective"], objective, 1e-3);
}

// The target is the sum of two equal effects, so each has half of the variance. The tolerance is
// several times the sampling error of the indices.
TEST_F(Maps, ARegionAcrossTheDateLineKeepsItsRange) {
  const Array east = 20 * uniforms(100, 1) - 10;
  const Array lat = 20 * uniforms(100, 2) - 10;
  const Array lon = (east > 0).select(east - 180, east + 180);
  write("t.csv", "lon,lat,y", {lon, lat, east + lat + 0.1 * normals(100, 3)});
  train("--sphere lon,lat");
  write_text("bounds.csv", "input,lower,upper\nlon,-189,-171\nlat,-9,9\n");
  for (const std::string bounds : {"", "--bounds bounds.csv"}) {
    const Result result = succeed("sensitivity --model run --draws 10 --json " + bounds, 2);
    EXPECT_NEAR(Report(result.out)["/targets/y/first_order/lat"], 0.5, 0.05);
    EXPECT_EQ(result.err, "");
  }
  const std::string predict = "predict --model run --out p.csv --grid lat=0,lon=";
  EXPECT_EQ(succeed(predict + "-189:-171:5").err, "");
  EXPECT_TRUE(mentions(succeed(predict + "0").err, {"far outside"}));
  EXPECT_TRUE(mentions(scores("run", "t.csv").text("/targets/y/verdict"), {"training rows"}));
}

TEST_F(Maps, GradientsOnASphereArePerDegree) {
  write_globe();
  train("--sphere lon,lat --restarts 1 --steps 2");
  write_text("at.csv", "lon,lat\n50,40\n50.001,40\n49.999,40\n50,40.001\n50,39.999\n");
  const Matrix found =
      predictions("run", "at.csv --gradient", {"mean", "mean_gradient_lon", "mean_gradient_lat"});
  EXPECT_NEAR(found(0, 1), (found(1, 0) - found(2, 0)) / 0.002, 1e-8);
  EXPECT_NEAR(found(0, 2), (found(3, 0) - found(4, 0)) / 0.002, 1e-8);
}

TEST_F(Maps, ASphereRefusesWhatIsNoPlace) {
  write_text("t.csv", "a,b,c,y\n170,10,u,1\n20,,v,2\n30,15,u,3\n");
  const std::string command = "train --data t.csv --out no --sphere ";
  EXPECT_TRUE(fails(command + "b,a --drop-missing", 65, {"line 2", "not a latitude"}, 2));
  EXPECT_TRUE(fails(command + "a", 64, {"two columns"}));
  EXPECT_TRUE(fails(command + "a,c", 64, {"'c'"}));
  EXPECT_TRUE(fails(command + "a,b --impute", 65, {"cannot guess a place"}));
}

TEST_F(Maps, AGridGivesThePredictionsOfItsPointsInEveryFormat) {
  write_globe();
  train("--sphere lon,lat --method neighbours --steps 2");
  const std::string predict = "predict --model run --grid lon=-90:90:7,lat=60:-60:5 --out ";
  succeed(predict + "grid.csv");
  const Matrix points = read_table({"grid.csv"}, {"lon", "lat", "mean"});
  EXPECT_EQ(points.block(8, 0, 1, 2), (Matrix{{-60, 30}}));
  EXPECT_TRUE(is_close(predictions("run", "grid.csv", {"mean"}), points.col(2), 1e-10));
  succeed(predict + "grid.nc", 3);
  EXPECT_TRUE(is_close(read_table({"grid.nc"}, {"lon", "lat", "mean"}), points, 1e-8));

  const std::string bad = "predict --model run --out no.nc --grid ";
  EXPECT_TRUE(fails(bad + "lon=0:1:5", 64, {"lacks", "lat=VALUE"}, 2));
  EXPECT_TRUE(fails(bad + "lon=0:1,lat=3", 64, {"FIRST:LAST:COUNT"}));
  EXPECT_TRUE(fails(bad + "lom=0,lat=3", 64, {"'lon'"}));
  EXPECT_TRUE(fails(bad + "lon=0,lat=0:91:3", 64, {"latitude"}));
  EXPECT_TRUE(fails(bad + "lon=0:1:1000000,lat=0:1:1000000", 64, {"coarser"}));
  EXPECT_TRUE(fails(bad + "lon=0,lat=0 --data t.csv", 64, {"leave out --data"}));
}

TEST_F(Maps, TheReportHasMapsOnlyForTwoSpatialInputs) {
  const Names titles = {"Map of the mean", "Map of the standard deviation", "Map of the residuals"};
  write_globe();
  train("--steps 2");
  succeed("evaluate --model run --data t.csv --report r.html");
  EXPECT_TRUE(mentions(read_text("r.html"), titles));
  train("--steps 2 --features lon");
  succeed("evaluate --model run --data t.csv --report r.html");
  EXPECT_FALSE(mentions(read_text("r.html"), {titles[0]}));
}

}  // namespace
}  // namespace shardgp::test
