#include <cfenv>
#include <thread>

#include "shardgp/shardgp.h"
#include "support/fitting.hpp"

namespace shardgp::test {
namespace {

using FromC = Fitting;
using Loaded = std::unique_ptr<shardgp_model, void (*)(shardgp_model*)>;

Loaded load_run() {
  shardgp_model* model = nullptr;
  EXPECT_EQ(shardgp_load("run", &model), SHARDGP_OK);
  return {model, shardgp_free};
}

TEST_F(FromC, ThreadsLoadPredictAndFailIndependently) {
  succeed("generate friedman --rows 300 --out t.csv");
  train("--inducing 20 --steps 5");
  const Matrix x = read_table({"t.csv"}).leftCols(5).transpose();
  succeed("predict --model run --data t.csv --gradient --out p.csv");
  const Matrix expected = read_table({"p.csv"});
  const Loaded shared = load_run();
  std::vector<std::jthread> threads;
  threads.reserve(6);
  for (int k = 0; k < 6; ++k) {
    threads.emplace_back([&, k] {
      const Loaded own = load_run();
      const shardgp_model* model = (k % 2 == 0 ? shared : own).get();
      EXPECT_EQ(shardgp_predict(model, 1 + k, 1, 5, x.data(), nullptr, nullptr),
                SHARDGP_BAD_ARGUMENT);
      Matrix found(300, 4);
      Matrix slopes(5, 300);
      EXPECT_EQ(shardgp_predict(model, 0, 300, 5, x.data(), &found(0, 0), &found(0, 1)),
                SHARDGP_OK);
      EXPECT_EQ(shardgp_predict_latent(model, 0, 300, 5, x.data(), &found(0, 2), &found(0, 3)),
                SHARDGP_OK);
      EXPECT_EQ(shardgp_gradients(model, 0, 300, 5, x.data(), nullptr, slopes.data()), SHARDGP_OK);
      EXPECT_TRUE(is_close(found, expected(Eigen::indexing::all, {0, 1, 4, 5}), 1e-12));
      EXPECT_TRUE(is_close(slopes.transpose(), expected.rightCols(5), 1e-10));
      EXPECT_TRUE(mentions(shardgp_last_error(), {"no target " + std::to_string(1 + k)}));
    });
  }
}

TEST_F(FromC, EveryMistakeIsACodeAndTheCallersFlagsStay) {
  write_text("t.csv", "a,metal,y\n1,steel,no\n2,brass,no\n3,steel,yes\n4,brass,yes\n5,steel,yes\n");
  train("--likelihood bernoulli --categorical metal --steps 20");
  const Loaded loaded = load_run();
  shardgp_model* model = loaded.get();
  EXPECT_STREQ(shardgp_level_name(model, 1, 1), "steel");
  EXPECT_STREQ(shardgp_class_name(model, 0, 1), "yes");
  EXPECT_EQ(shardgp_input_name(model, 2), nullptr);
  EXPECT_EQ(shardgp_level_count(model, 0), 0);
  std::array x = {5.0, 1.0};
  std::array<double, 2> p{};
  std::feclearexcept(FE_ALL_EXCEPT);
  const int status = shardgp_probabilities(model, 0, 1, 2, x.data(), p.data());
  EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), 0);
  EXPECT_EQ(status, SHARDGP_OK);
  EXPECT_NEAR(p[1], predictions("run", "t.csv", {"p_yes"})(4, 0), 1e-12);

  EXPECT_EQ(shardgp_probabilities(model, 0, 0, 2, nullptr, nullptr), SHARDGP_OK);
  EXPECT_EQ(shardgp_predict(model, 0, 1, 2, x.data(), p.data(), nullptr), SHARDGP_BAD_ARGUMENT);
  EXPECT_EQ(shardgp_probabilities(nullptr, 0, 1, 2, x.data(), p.data()), SHARDGP_BAD_ARGUMENT);
  EXPECT_EQ(shardgp_probabilities(model, -1, 1, 2, x.data(), p.data()), SHARDGP_BAD_ARGUMENT);
  EXPECT_EQ(shardgp_probabilities(model, 0, 1, 2, nullptr, p.data()), SHARDGP_BAD_ARGUMENT);
  EXPECT_EQ(shardgp_probabilities(model, 0, 1, 1, x.data(), p.data()), SHARDGP_BAD_DATA);
  x[1] = 2;
  EXPECT_EQ(shardgp_probabilities(model, 0, 1, 2, x.data(), p.data()), SHARDGP_BAD_DATA);
  EXPECT_EQ(shardgp_load("absent", &model), SHARDGP_NO_FILE);
  EXPECT_EQ(model, nullptr);
  EXPECT_EQ(shardgp_load("t.csv", &model), SHARDGP_BAD_DATA);
}

}  // namespace
}  // namespace shardgp::test
