#include "tools/generate.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "job/run_files.hpp"
#include "tables/table.hpp"
#include "writers/parallel_writer.hpp"

namespace shardgp {
namespace {

using std::numbers::pi;

constexpr Index usual_points = 200;

struct Variable {
  std::string name;
  double low;
  double high;
  bool in_order = false;  // If true, it rises with the row number instead of being drawn at random.
};

struct Problem {
  std::string name;
  std::string about;
  std::vector<Variable> inputs;
  Names targets;
  double noise;
  // Returns target k at the inputs x of this row, or NaN for an empty cell.
  std::function<double(const double* x, Index k, Index row)> function;
};

auto single(double (*function)(const double* x)) {
  return [=](const double* x, Index /*k*/, Index /*row*/) { return function(x); };
}

double flow_through(const double* x, double factor, double least_resistance) {
  const double log_ratio = std::log(x[1] / x[0]);
  const double resistance =
      least_resistance + 2 * x[6] * x[2] / (log_ratio * x[0] * x[0] * x[7]) + x[2] / x[4];
  return factor * x[2] * (x[3] - x[5]) / (log_ratio * resistance);
}

double borehole(const double* x) { return flow_through(x, 2 * pi, 1); }

// The cheap simulator is that of Xiong, Qian and Wu (2013).
double fidelities(const double* x, Index k, Index row) {
  constexpr Index rows_per_costly_run = 20;
  if (k == 0) return flow_through(x, 5, 1.5);
  return row % rows_per_costly_run == 0 ? borehole(x) : NAN;
}

// The position of a mass on a spring, which starts to be pulled at time 0.
double oscillator(const double* x, Index k, Index points) {
  const double time = 8 * static_cast<double>(k + 1) / static_cast<double>(points);
  const double decay = x[2] / (2 * x[0]);
  const double frequency = std::sqrt(x[1] / x[0] - decay * decay);
  const double rest = x[3] / x[1];
  const double sine = (x[4] - decay * rest) / frequency;
  return rest + std::exp(-decay * time) *
                    (sine * std::sin(frequency * time) - rest * std::cos(frequency * time));
}

double friedman(const double* x) {
  return 10 * std::sin(pi * x[0] * x[1]) + 20 * std::pow(x[2] - 0.5, 2) + 10 * x[3] + 5 * x[4];
}

double ishigami(const double* x) {
  return std::sin(x[0]) * (1 + 0.1 * std::pow(x[2], 4)) + 7 * std::pow(std::sin(x[1]), 2);
}

double jump(const double* x) { return (x[0] > 0 ? 1 : -1) + 0.3 * std::sin(3 * x[0]); }

double seasons(const double* x) { return 0.3 * x[0] + (1 + x[1]) * std::sin(2 * pi * x[0]); }

std::vector<Problem> problems(Index points) {
  const std::vector<Variable> well = {{"borehole_radius", 0.05, 0.15},
                                      {"influence_radius", 100, 50000},
                                      {"upper_transmissivity", 63070, 115600},
                                      {"upper_head", 990, 1110},
                                      {"lower_transmissivity", 63.1, 116},
                                      {"lower_head", 700, 820},
                                      {"length", 1120, 1680},
                                      {"conductivity", 9855, 12045}};
  Names positions;
  for (Index k = 1; k <= points; ++k) positions.push_back(fmt::format("y{}", k));
  return {
      {"borehole",
       "water flow through a borehole, from 8 physical inputs",
       well,
       {"flow"},
       1,
       single(borehole)},
      {"fidelities",
       "that flow from a cheap simulator, and in every 20th row from a costly one",
       well,
       {"cheap", "costly"},
       0,
       fidelities},
      {"oscillator",
       "a curve: the position of a damped mass on a spring at many times",
       {{"mass", 0.5, 2},
        {"stiffness", 1, 4},
        {"damping", 0.3, 1.2},
        {"force", 0.5, 2},
        {"speed", -1, 1}},
       positions,
       0,
       [=](const double* x, Index k, Index /*row*/) { return oscillator(x, k, points); }},
      {"friedman",
       "Friedman's function of 5 inputs",
       {{"x1", 0, 1}, {"x2", 0, 1}, {"x3", 0, 1}, {"x4", 0, 1}, {"x5", 0, 1}},
       {"y"},
       1,
       single(friedman)},
      {"ishigami",
       "the Ishigami function of 3 inputs",
       {{"x1", -pi, pi}, {"x2", -pi, pi}, {"x3", -pi, pi}},
       {"y"},
       0.1,
       single(ishigami)},
      {"jump", "a gentle wave with a jump in it", {{"x", -1, 1}}, {"y"}, 0.05, single(jump)},
      {"seasons",
       "a trend and a yearly cycle, with the rows in time order",
       {{"year", 0, 10, true}, {"exposure", 0, 1}},
       {"y"},
       0.25,
       single(seasons)},
  };
}

Problem find_problem(const std::string& name, Index points) {
  Names known;
  for (Problem& problem : problems(points)) {
    if (problem.name == name) return std::move(problem);
    known.push_back(problem.name);
  }
  fail(Fault::options, "unknown problem {}; choose from {}", shown(name), join(known));
}

}  // namespace

std::vector<std::pair<std::string, std::string>> list_problems() {
  std::vector<std::pair<std::string, std::string>> list;
  for (const Problem& problem : problems(0)) list.emplace_back(problem.name, problem.about);
  return list;
}

void generate_table(const GeneratorOptions& options, const Path& output, Team& team,
                    const Notify& warn) {
  Problem problem = find_problem(options.problem, options.points.value_or(usual_points));
  if (options.points && problem.name != "oscillator")
    fail(Fault::options, "--points is for the curves of the problem oscillator; leave it out");
  team.leader([&] { check_output(output, {}); });
  for (Index c = 1; c <= options.extra_features; ++c)
    problem.inputs.push_back({fmt::format("extra{}", c), 0, 1});
  std::vector<OutputColumn> columns;
  for (const Variable& input : problem.inputs) columns.push_back({input.name});
  for (const std::string& target : problem.targets) columns.push_back({target});
  const Index width = std::ssize(columns);

  const KeyedRandom random(options.seed, Stream::generate);
  const Index d = std::ssize(problem.inputs);
  const auto produce = [&](RowRange range) {
    Matrix cells(width, range.count);
    for (Index i = 0; i < range.count; ++i) {
      const Index row = range.first + i;
      for (Index c = 0; c < d; ++c) {
        const Variable& input = problem.inputs[c];
        double share = random.uniform(row, c);
        if (input.in_order)
          share = (static_cast<double>(row) + share) / static_cast<double>(options.rows);
        cells(c, i) = input.low + share * (input.high - input.low);
      }
      for (Index k = 0; k < width - d; ++k) {
        cells(d + k, i) = problem.function(&cells(0, i), k, row) +
                          options.noise.value_or(problem.noise) * random.normals(row, -1 - k)[0];
      }
    }
    return cells;
  };
  write_in_rounds(options.rows, rows_per_chunk(width), team,
                  *TableWriter::to(output, columns, warn), produce);
}

}  // namespace shardgp
