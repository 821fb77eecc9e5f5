#include "sweep/ranking_text.hpp"

namespace shardgp {
namespace {

std::string reason_for_winner(const Json& ranking, const Race& race) {
  if (ranking.size() < 2) return "";
  const double lead = ranking[0]["score"].get<double>() - ranking[1]["score"].get<double>();
  if (!(lead > 0)) return "";
  const auto rival = ranking[1]["candidate"].get<std::string>();
  if (lead > race.standard_error() || ranking[0]["candidate"] != "auto")
    return fmt::format(
        "\n\nThe score of {} is lower, but its NLPD or its RMSE is clearly worse than that of "
        "auto.",
        rival);
  return fmt::format(
      "\n\nThe score of {} is lower by {:.2g}, but {} cannot resolve less than {:.2g}.", rival,
      lead, count_of(race.held_out_rows(), "held-out row"), race.standard_error());
}

}  // namespace

std::string ranking_text(const Race& race) {
  constexpr const char* columns = "\n{:<18} {:<10} {:>6} {:>10} {:>10} {:>11} {:>10} {:>7} {:>10}";
  const Json ranking = race.ranking();
  std::string text = fmt::format(columns, "candidate", "method", "steps", "score", "nlpd", "rmse",
                                 "coverage95", "MB", "ms per row");
  for (const Json& own : ranking) {
    const auto figure = [&](const char* name, int digits, double factor = 1) {
      const double value = own[name].get<double>() * factor;
      return std::isnan(value) ? "-" : number_text(value, digits);
    };
    text += fmt::format(
        columns, own["candidate"].get<std::string>(), own["method"].get<std::string>(),
        own["steps"].get<Index>(), figure("score", 4), figure("nlpd", 4), figure("rmse", 4),
        figure("coverage95", 3), figure("bytes", 2, 1e-6), figure("seconds_a_row", 2, 1e3));
  }
  return text + reason_for_winner(ranking, race);
}

}  // namespace shardgp
