#include "model/sphere.hpp"

#include <cmath>
#include <numbers>

namespace shardgp {
namespace {

constexpr double sphere_radius = 180 / std::numbers::pi;

// Whole turns are removed without rounding, so every name of a meridian gives the same point.
double radians(double degrees) {
  const double reduced = std::remainder(degrees, 360);
  return (reduced == -180 ? 180 : reduced) / sphere_radius;
}

}  // namespace

Eigen::Vector3d on_sphere(const Eigen::Vector3d& place) {
  return (sphere_radius + place[1]) * sphere_jacobian(place).col(1);
}

Eigen::Vector3d place_of(const Eigen::Vector3d& point) {
  return {sphere_radius * std::atan2(point[1], point[0]), point.norm() - sphere_radius,
          sphere_radius * std::atan2(point[2], point.head<2>().norm())};
}

Eigen::Matrix3d sphere_jacobian(const Eigen::Vector3d& place) {
  const double c = std::cos(radians(place[0]));
  const double s = std::sin(radians(place[0]));
  // This cosine is exactly 0 at a pole, so that all longitudes give the same point there.
  const double across = std::sin(radians(90 - std::abs(place[2])));
  const double up = std::sin(radians(place[2]));
  const double r = 1 + place[1] / sphere_radius;
  return Eigen::Matrix3d{{-r * across * s, across * c, -r * up * c},
                         {r * across * c, across * s, -r * up * s},
                         {0, up, r * across}};
}

}  // namespace shardgp
