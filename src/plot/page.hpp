#pragma once

#include "core/text.hpp"
#include "plot/chart.hpp"

namespace shardgp::plot {

/// How a sentence is marked: not at all, or as "Good", "Note" or "Problem".
enum class Tone { plain, good, note, problem };

struct Sentence {
  std::string text;
  Tone tone = Tone::plain;
};

struct Grid {
  Names header;
  std::vector<Names> rows;  ///< The first cell of each row is its heading.
  /// How darkly to shade each cell after the first of its row, from 0 to 1. It may be empty.
  std::vector<Values> shades = {};
};

/// One HTML file. Figures that follow each other stand side by side where there is room.
class Page {
 public:
  explicit Page(std::string title) : title_(std::move(title)) {}

  /// Starts a section. A page with several sections has links to them at its top.
  void section(const std::string& heading);
  void paragraph(const Sentence& sentence);
  void table(const Grid& grid);

  /// Adds a chart with a caption. A chart over 600 pixels wide takes a whole row.
  void figure(const std::string& title, const Chart& chart, const Sentence& caption);
  /// Adds several small charts that share one caption and take a whole row.
  void figure(const std::string& title, const std::vector<Chart>& charts, const Sentence& caption);
  void figure(const std::string& title, const Grid& grid, const Sentence& caption);

  [[nodiscard]] std::string html() const;

 private:
  void add_figure(const std::string& title, const std::string& content, const Sentence& caption,
                  bool wide);

  std::string title_;
  Names sections_;
  std::string body_;
};

}  // namespace shardgp::plot
