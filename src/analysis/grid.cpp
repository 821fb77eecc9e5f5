#include "analysis/grid.hpp"

namespace shardgp {
namespace {

constexpr double most_grid_points = 1e10;
constexpr const char* date_units = "days since 1970-01-01";

bool is_longitude(const Input& input) {
  return input.kind == Input::Kind::longitude ||
         std::ranges::count(Names{"lon", "long", "longitude"}, lowercase(input.column)) > 0;
}

bool is_latitude(const Input& input) {
  return input.kind == Input::Kind::latitude ||
         std::ranges::count(Names{"lat", "latitude"}, lowercase(input.column)) > 0;
}

std::string units_of(const Input& input) {
  if (input.kind == Input::Kind::date) return date_units;
  return is_longitude(input) ? "degrees_east" : is_latitude(input) ? "degrees_north" : "";
}

// Returns nothing unless `text` is a value, or FIRST:LAST:COUNT. A time of day has colons too, so
// every colon is tried as the one between the ends.
std::optional<Vector> axis_values(std::string_view text, const Input& input) {
  constexpr Index most_on_an_axis = 100'000'000;
  const auto read = input.kind == Input::Kind::date ? parse_time : parse_number;
  if (const auto value = read(text); value && std::isfinite(*value))
    return Vector::Constant(1, *value);
  const std::size_t end = text.rfind(':');
  const Index count = parse_integer(text.substr(end + 1)).value_or(0);
  for (std::size_t middle = text.find(':'); middle < end; middle = text.find(':', middle + 1)) {
    const double first = read(text.substr(0, middle)).value_or(NAN);
    const double last = read(text.substr(middle + 1, end - middle - 1)).value_or(NAN);
    if (!std::isfinite(last - first) || count < 1 || count > most_on_an_axis ||
        (count == 1) != (first == last))
      continue;
    return Vector::LinSpaced(count, first, last);
  }
  return std::nullopt;
}

GridAxis parse_axis(const std::string& item, const std::vector<Input>& inputs) {
  // A name or a level may itself have an equals sign.
  std::size_t equals = item.find('=');
  const Names names = names_of(inputs);
  while (equals != std::string::npos && !find_name(names, item.substr(0, equals), false))
    equals = item.find('=', equals + 1);
  if (equals == std::string::npos) {
    const std::string name = item.substr(0, item.find('='));
    if (name == item)
      fail(Fault::options, "--grid needs NAME=FIRST:LAST:COUNT or NAME=VALUE, not {}", shown(item));
    fail(Fault::options, "--grid: the model has no input {}{}; its inputs are {}", shown(name),
         did_you_mean(name, names), some_of(names));
  }
  const Input& input = inputs[*find_name(names, item.substr(0, equals), false)];
  const std::string text = item.substr(equals + 1);
  if (input.is_category()) {
    if (std::ranges::count(input.levels, text) > 0)
      return {input.column, Vector::Zero(1), "", text};
    fail(Fault::options,
         "--grid: {} is a category, and takes one of its levels, not {}; they are {}",
         shown(input.column), shown(text), some_of(input.levels));
  }
  const std::optional<Vector> values = axis_values(text, input);
  if (!values) {
    fail(Fault::options,
         "--grid: {} needs one {}, or two different ones and a count from 2 to 100 million, as "
         "FIRST:LAST:COUNT; it has {}",
         shown(input.column), input.kind == Input::Kind::date ? "date" : "number", shown(text));
  }
  if (input.is_beyond_pole(values->cwiseAbs().maxCoeff()))
    fail(Fault::options, "--grid: {} is a latitude, and must lie between -90 and 90",
         shown(input.column));
  return {input.column, *values, units_of(input)};
}

class GridSource final : public Source {
 public:
  explicit GridSource(std::vector<GridAxis> axes) : Source("the grid", {}), axes_(std::move(axes)) {
    for (const GridAxis& axis : axes_) {
      names_.push_back(axis.name);
      strides_.push_back(std::exchange(rows_, rows_ * axis.values.size()));
    }
  }

  [[nodiscard]] const Names& names() const override { return names_; }
  [[nodiscard]] Content content(std::size_t column) const override {
    if (!axes_[column].level.empty()) return Content::levels;
    return axes_[column].units == date_units ? Content::times : Content::numbers;
  }
  [[nodiscard]] std::string format() const override { return "a grid"; }
  [[nodiscard]] Index rows() const override { return rows_; }
  std::string locate(Index row) override { return fmt::format("point {} of the grid", row + 1); }

  void read(Index first, std::span<const Field> fields, View out, LabelCodes& words) override {
    for (Index f = 0; f < out.rows(); ++f) {
      const Field& field = fields[f];
      const GridAxis& axis = axes_[field.column];
      const bool is_word = field.label && content(field.column) != Content::numbers;
      for (Index i = 0; i < out.cols(); ++i) {
        const double value = axis.values[(first + i) / strides_[field.column] % axis.values.size()];
        out(f, i) =
            is_word ? words.code(axis.level.empty() ? time_text(value) : axis.level) : value;
      }
    }
  }

 private:
  std::vector<GridAxis> axes_;
  Names names_;
  std::vector<Index> strides_;
  Index rows_ = 1;
};

}  // namespace

std::vector<GridAxis> parse_grid(const Names& items, const SavedModel& model) {
  std::vector<Input> columns = model.inputs;
  for (const std::string& name :
       {model.spec().target.offset_column, model.spec().target.noise_column}) {
    if (!name.empty()) columns.push_back({name, Input::Kind::number, {}});
  }
  std::vector<GridAxis> axes;
  double points = 1;
  for (const std::string& item : items) {
    const GridAxis& axis = axes.emplace_back(parse_axis(item, columns));
    if (std::ranges::count(axes, axis.name, &GridAxis::name) > 1)
      fail(Fault::options, "--grid names {} twice", shown(axis.name));
    points *= static_cast<double>(axis.values.size());
    if (points > most_grid_points)
      fail(Fault::options, "--grid has more than ten billion points; make it coarser");
  }
  for (const Input& input : model.inputs) {
    if (std::ranges::count(axes, input.column, &GridAxis::name) > 0) continue;
    fail(Fault::options, "--grid lacks the input {}; to hold it fixed, add {}=VALUE",
         shown(input.column), input.column);
  }
  return axes;
}

std::unique_ptr<Source> grid_source(std::vector<GridAxis> axes) {
  return std::make_unique<GridSource>(std::move(axes));
}

std::vector<const Input*> map_inputs(const std::vector<Input>& inputs) {
  std::vector<const Input*> numbers;
  for (const Input& input : inputs) {
    if (!input.is_category() && input.kind != Input::Kind::date) numbers.push_back(&input);
  }
  const auto named = [&](const std::string& name) -> const Input* {
    const auto found = std::ranges::find(numbers, lowercase(name),
                                         [](const Input* one) { return lowercase(one->column); });
    return found == numbers.end() ? nullptr : *found;
  };
  const std::vector<Names> pairs = {sphere_of(inputs),
                                    {"lon", "lat"},
                                    {"long", "lat"},
                                    {"longitude", "latitude"},
                                    {"easting", "northing"}};
  for (const Names& pair : pairs) {
    if (!pair.empty() && named(pair[0]) != nullptr && named(pair[1]) != nullptr)
      return {named(pair[0]), named(pair[1])};
  }
  return numbers.size() == 2 ? numbers : std::vector<const Input*>();
}

}  // namespace shardgp
