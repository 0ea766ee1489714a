#pragma once

#include "extension/source/connection.h"
#include "extension/source/job.h"
#include "extension/source/request.h"
#include "extension/source/study.h"

namespace crowd {

// Gives every group its fit, from the connection's cache if the same votes were fitted before.
void fit_study(Connection& connection, const Request& request, Job& job, Study& study);

}  // namespace crowd
