#include "plot/page.hpp"

#include <fmt/format.h>

#include <array>

#include "plot/markup.hpp"

namespace shardgp::plot {
namespace {

constexpr const char* head = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { margin: 0; background: #f5f6f8; color: #1f2328; font: 15px/1.45 Helvetica, Arial, sans-serif;
       overflow-wrap: anywhere; }
main { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(420px, 100%), 1fr));
       gap: 14px; max-width: 1060px; margin: auto; padding: 24px 20px 48px; }
main > * { grid-column: 1 / -1; margin: 0; min-width: 0; }
main > .half { grid-column: auto; }
h1 { font-size: 26px; }
main > h2 { font-size: 20px; margin-top: 22px; border-bottom: 2px solid #d5d9df; }
h3 { font-size: 15px; margin: 0 0 6px; }
nav a { margin-right: 18px; color: #0062a0; }
figure, main > .table { background: #fff; border: 1px solid #dfe3e8; border-radius: 8px;
                        padding: 12px 16px; break-inside: avoid; }
figure > svg, .panels > svg { display: block; width: 100%; height: auto; }
figcaption { margin-top: 8px; font-size: 14px; }
.panels { display: grid; grid-template-columns: repeat(auto-fill, minmax(270px, 1fr)); gap: 8px; }
.table { overflow-x: auto; }
table { border-collapse: collapse; width: 100%; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: 5px 8px; text-align: right; white-space: nowrap; }
tr + tr { border-top: 1px solid #e6e9ed; }
tr > :first-child { text-align: left; }
b { padding: 1px 7px; margin-right: 3px; border-radius: 4px; font-size: 13px; white-space: nowrap; }
.good > b { background: #d7f2e3; color: #0b5c38; }
.note > b { background: #fdeec2; color: #6b4a00; }
.problem > b { background: #b3261e; color: #fff; }
</style>
)";

std::string element(const char* tag, const Sentence& sentence) {
  if (sentence.tone == Tone::plain)
    return fmt::format("<{0}>{1}</{0}>", tag, escaped(sentence.text));
  constexpr std::array marks = {"", "Good", "Note", "Problem"};
  const char* mark = marks[static_cast<std::size_t>(sentence.tone)];
  return fmt::format(R"(<{0} class="{1}"><b>{2}</b> {3}</{0}>)", tag, lowercase(mark), mark,
                     escaped(sentence.text));
}

std::string table_of(const Grid& grid) {
  std::string html = R"(<div class="table"><table><tr>)";
  for (const std::string& cell : grid.header) html += element("th", {cell});
  for (std::size_t r = 0; r < grid.rows.size(); ++r) {
    html += "</tr>\n<tr>" + element("th", {grid.rows[r][0]});
    for (std::size_t c = 1; c < grid.rows[r].size(); ++c) {
      const double shade = grid.shades.empty() ? 0 : grid.shades[r][c - 1];
      html += shade > 0 ? fmt::format(R"css(<td style="background: rgba(0,114,178,{:.2f})">)css",
                                      0.05 + 0.45 * shade)
                        : "<td>";
      html += escaped(grid.rows[r][c]) + "</td>";
    }
  }
  return html + "</tr></table></div>\n";
}

}  // namespace

void Page::section(const std::string& heading) {
  sections_.push_back(heading);
  body_ += fmt::format("<h2 id=\"section{}\">{}</h2>\n", sections_.size(), escaped(heading));
}

void Page::paragraph(const Sentence& sentence) { body_ += element("p", sentence) + '\n'; }

void Page::table(const Grid& grid) { body_ += table_of(grid); }

void Page::add_figure(const std::string& title, const std::string& content, const Sentence& caption,
                      bool wide) {
  body_ += fmt::format("<figure{}><h3>{}</h3>\n{}\n{}</figure>\n", wide ? "" : R"( class="half")",
                       escaped(title), content, element("figcaption", caption));
}

void Page::figure(const std::string& title, const Chart& chart, const Sentence& caption) {
  add_figure(title, chart.svg(title), caption, chart.width() > 600);
}

void Page::figure(const std::string& title, const std::vector<Chart>& charts,
                  const Sentence& caption) {
  std::string panels;
  for (const Chart& chart : charts) panels += chart.svg(title) + '\n';
  add_figure(title, R"(<div class="panels">)" + panels + "</div>", caption, true);
}

void Page::figure(const std::string& title, const Grid& grid, const Sentence& caption) {
  add_figure(title, table_of(grid), caption, grid.header.size() > 7);
}

std::string Page::html() const {
  std::string links;
  for (std::size_t i = 0; i < sections_.size(); ++i)
    links += fmt::format("<a href=\"#section{}\">{}</a>\n", i + 1, escaped(sections_[i]));
  return fmt::format(
      "{0}<title>{1}</title>\n</head>\n<body><main>\n<h1>{1}</h1>\n{2}{3}</main></body>\n</html>\n",
      head, escaped(title_), sections_.size() > 1 ? "<nav>" + links + "</nav>\n" : "", body_);
}

}  // namespace shardgp::plot
