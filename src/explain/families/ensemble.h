#pragma once

#include "explain/family.h"

namespace workings {

Worksheet prediction_sheet(const Blend& model, const RowSubject& subject, Worksheet&& earlier);
Insights insights_into(const Blend& model, const Study& study, const Source& source);

// Each member's weight, kind and options.
Listing member_listing(const Pipeline& ensemble);

}  // namespace workings
