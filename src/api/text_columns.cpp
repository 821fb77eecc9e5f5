#include "api/text_columns.hpp"

#include <set>
#include <sstream>

#include "data/labels.hpp"

namespace shardgp {
namespace {

// Returns the distinct texts of all ranks. Each rank gives at most one more than a category may
// have.
std::set<std::string> texts_of_all_ranks(const Names& texts, Team& team) {
  std::string own;
  for (Index i = 0; i < std::min(std::ssize(texts), most_levels + 1); ++i) own += texts[i] + '\0';
  std::istringstream all(team.concatenate(own));
  std::set<std::string> found;
  for (std::string text; std::getline(all, text, '\0');) found.insert(text);
  return found;
}

}  // namespace

Content content_of_text(const Names& texts, Index values, const ReadOptions& reading, Team& team) {
  constexpr Index few = 20;
  const MissingMarks marks(reading.missing);
  Names words;
  Index numbers = 0;
  bool only_digits = true;
  for (const std::string& text : texts_of_all_ranks(texts, team)) {
    only_digits &= text.find_first_not_of("0123456789") == std::string::npos;
    if (marks.has(text)) continue;
    if (parse_number(trim(text))) {
      ++numbers;
    } else {
      words.push_back(text);
    }
  }
  const Index rows = team.total(values);
  const Index distinct = numbers + std::ssize(words);
  const Content content = classify(words, numbers);
  const bool are_codes = only_digits && distinct <= most_levels && 2 * distinct <= rows;
  return content != Content::times && (distinct <= few || are_codes) ? Content::levels : content;
}

}  // namespace shardgp
