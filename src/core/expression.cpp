#include "core/expression.hpp"

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"

namespace shardgp {

void Expression::Source::refuse(const std::string& cause, std::size_t position) const {
  constexpr std::size_t context = 60;
  const std::size_t from = position - std::min(position, context);
  const auto starts_character = [](unsigned char c) { return (c & 0xC0U) != 0x80U; };
  const auto indent = std::ranges::count_if(text.substr(from, position - from), starts_character);
  fail(Fault::options, "{}: {}\n    {}\n    {:>{}}", option, cause, text.substr(from, 2 * context),
       '^', indent + 1);
}

class Expression::Parser {
 public:
  explicit Parser(std::shared_ptr<const Source> source)
      : source_(std::move(source)), text_(source_->text) {}

  Expression whole() {
    Expression result = chain(Kind::sum, 0);
    if (skip_spaces() < text_.size()) refuse("expected '+', '*' or the end");
    return result;
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const { source_->refuse(cause, at_); }

  std::size_t skip_spaces() {
    const std::string_view rest = trim_pasted(text_.substr(at_));
    return at_ = rest.empty() ? text_.size() : rest.data() - text_.data();
  }
  bool take(char symbol) {
    if (skip_spaces() == text_.size() || text_[at_] != symbol) return false;
    ++at_;
    return true;
  }
  void expect(char symbol) {
    if (!take(symbol)) refuse(fmt::format("expected '{}'", symbol));
  }
  std::string up_to(const char* ends, const char* what) {
    const std::size_t end = std::min(text_.find_first_of(ends, skip_spaces()), text_.size());
    if (end == at_) refuse(fmt::format("expected {}", what));
    const std::string_view word = trim_pasted(text_.substr(at_, end - at_));
    at_ = end;
    return std::string(word);
  }
  std::string name(const char* what) {
    std::string word = lowercase(up_to(" \t\r\n+*()[],=", what));
    std::ranges::replace(word, '_', '-');
    return word;
  }
  std::string value() {
    for (const char* quote : {"\"", "'"}) {
      if (!take(*quote)) continue;
      std::string word = up_to(quote, "a value");
      expect(*quote);
      return word;
    }
    return up_to("()[],=", "a value");
  }
  Expression start(Kind kind) {
    Expression node;
    node.source_ = source_;
    node.position_ = skip_spaces();
    node.kind_ = kind;
    return node;
  }

  Expression chain(Kind kind, int depth) {
    Expression node = start(kind);
    do {
      node.parts_.push_back(kind == Kind::sum ? chain(Kind::product, depth) : factor(depth));
    } while (take(kind == Kind::sum ? '+' : '*'));
    if (node.parts_.size() == 1) return std::move(node.parts_[0]);
    return node;
  }

  Expression factor(int depth) {
    if (take('(')) {
      if (depth == max_depth) refuse(fmt::format("brackets nest more than {} deep", max_depth));
      Expression inner = chain(Kind::sum, depth + 1);
      expect(')');
      return inner;
    }
    Expression call = start(Kind::call);
    if (++names_ > max_names) refuse(fmt::format("more than {} terms", max_names));
    call.name_ = name("a name");
    if (take('(') && !take(')')) {
      do {
        argument(call);
      } while (take(','));
      expect(')');
    }
    return call;
  }

  void argument(Expression& call) {
    Argument argument;
    argument.position = skip_spaces();
    argument.key = name("key=value");
    if (call.has(argument.key)) {
      source_->refuse(shown(argument.key) + " is given twice", argument.position);
    }
    expect('=');
    const bool list = take('[');
    do {
      argument.values.push_back(value());
    } while (list && take(','));
    if (list) expect(']');
    call.arguments_.push_back(std::move(argument));
  }

  std::shared_ptr<const Source> source_;
  std::string_view text_;
  std::size_t at_ = 0;
  int names_ = 0;
};

Expression Expression::parse(const std::string& option, const std::string& text) {
  return Parser(std::make_shared<const Source>(Source{option, text})).whole();
}

const Expression::Argument* Expression::find(const std::string& key) const {
  const auto found = std::ranges::find(arguments_, key, &Argument::key);
  return found == arguments_.end() ? nullptr : &*found;
}

void Expression::refuse(const std::string& cause, const std::string& key) const {
  const Argument* argument = find(key);
  source_->refuse(cause, argument != nullptr ? argument->position : position_);
}

void Expression::accept_only(const Names& keys) const {
  for (const Argument& argument : arguments_) {
    if (std::ranges::find(keys, argument.key) != keys.end()) continue;
    refuse(fmt::format("{} has no argument {}{}; it takes {}", name_, shown(argument.key),
                       did_you_mean(argument.key, keys), keys.empty() ? "none" : join(keys)),
           argument.key);
  }
}

Names Expression::words(const std::string& key) const {
  const Argument* argument = find(key);
  return argument != nullptr ? argument->values : Names{};
}

std::vector<double> Expression::numbers(const std::string& key) const {
  std::vector<double> result;
  for (const std::string& text : words(key)) {
    const auto number = parse_number(text);
    if (!number || !std::isfinite(*number)) {
      refuse(fmt::format("{} must be a finite number, not {}", key, shown(text)), key);
    }
    result.push_back(*number);
  }
  return result;
}

std::vector<double> Expression::positives(const std::string& key) const {
  std::vector<double> result = numbers(key);
  for (const double number : result) {
    if (number <= 0) refuse(fmt::format("{} must be above 0, not {}", key, number), key);
  }
  return result;
}

std::optional<std::string> Expression::word(const std::string& key) const {
  const Names all = words(key);
  if (all.size() > 1) refuse(key + " takes one value, not a list", key);
  return all.empty() ? std::nullopt : std::optional(all[0]);
}

std::optional<double> Expression::positive(const std::string& key) const {
  return word(key) ? std::optional(positives(key)[0]) : std::nullopt;
}

std::optional<int> Expression::count(const std::string& key, int most) const {
  const auto number = positive(key);
  if (!number) return std::nullopt;
  if (*number != std::floor(*number) || *number > most) {
    refuse(fmt::format("{} must be a whole number from 1 to {}, not {}", key, most, *number), key);
  }
  return static_cast<int>(*number);
}

std::optional<bool> Expression::flag(const std::string& key) const {
  const auto text = word(key);
  if (!text) return std::nullopt;
  const auto result = parse_flag(*text);
  if (!result) refuse(fmt::format("{} must be true or false, not {}", key, shown(*text)), key);
  return result;
}

Expression Expression::without(const std::string& key) const {
  Expression result = *this;
  std::erase_if(result.arguments_, [&](const Argument& argument) { return argument.key == key; });
  for (Expression& part : result.parts_) part = part.without(key);
  return result;
}

std::string Expression::canonical() const {
  Names items;
  for (const Expression& part : parts_) items.push_back(part.canonical());
  if (kind_ != Kind::call) return '(' + join(items, kind_ == Kind::sum ? "+" : "*") + ')';
  for (const Argument& argument : arguments_) {
    Names values = argument.values;
    for (std::string& value : values) {
      if (const auto number = parse_number(value)) value = fmt::format("{}", *number);
    }
    items.push_back(fmt::format("{}=[{}]", argument.key, join_list(values)));
  }
  std::ranges::sort(items);
  return fmt::format("{}({})", name_, join(items, ","));
}

}  // namespace shardgp
