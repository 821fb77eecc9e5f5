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
  std::vector<Names> rows;  ///< the first cell of each is its heading
  /// If not empty: how darkly to shade each cell after the first, from 0 to 1.
  std::vector<Values> shades = {};
};

/// One HTML file. Figures that follow each other stand side by side where there is room.
class Page {
 public:
  explicit Page(std::string title) : title_(std::move(title)) {}

  /// A page with several sections links to them from its top.
  void section(const std::string& heading);
  void paragraph(const Sentence& sentence);
  void table(const Grid& grid);

  /// A chart over 600 pixels wide takes a whole row.
  void figure(const std::string& title, const Chart& chart, const Sentence& caption);
  /// Small charts with one caption, on a whole row.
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
