#include "core/host/LaunchReader.h"

#include "core/host/Frame.h"
#include "core/host/SiteNaming.h"
#include "core/support/Text.h"

#include <cmath>

namespace wb::host {
namespace {
constexpr size_t mostLaunches = 32;
constexpr size_t mostCallers = 4;

/// A place where a function is named.
struct Mention {
    const Function* within = nullptr;
    size_t at = 0;

    Tokens rest() const { return within->body.subspan(at); }
    /// Just past the name and any template arguments, within rest().
    size_t nameEnd() const { return templateArgumentsEnd(rest(), 1).value_or(0) + 1; }
    bool isFollowedBy(std::string_view text) const { return nameEnd() < rest().size() && rest()[nameEnd()] == text; }
};

std::vector<Mention> mentionsOf(const Program& program, std::string_view name) {
    std::vector<Mention> mentions;
    for (const Function& function : program.functions())
        for (size_t at = 0; at < function.body.size(); ++at)
            if (function.body[at] == name && !function.isKernel)
                mentions.push_back({&function, at});
    return mentions;
}

// The outermost comes first.
std::vector<Mention> pathTo(const Program& program, const Mention& launch) {
    std::vector<Mention> path{launch};
    while (path.size() <= mostCallers) {
        const std::vector<Mention> mentions = mentionsOf(program, path.front().within->name);
        const auto call = std::ranges::find_if(mentions, [&](const Mention& mention) {
            return mention.within != path.front().within && mention.isFollowedBy("(");
        });
        if (call == mentions.end())
            break;
        path.insert(path.begin(), *call);
    }
    return path;
}

struct WrittenLaunch {
    Mention name;  ///< Of the kernel, with its template arguments.
    Mention place; ///< Of the launch, which differs if it goes through a pointer.
    std::vector<Tokens> configuration;
    std::vector<Tokens> arguments;
};

std::optional<WrittenLaunch> bracketLaunch(const Mention& name, const Mention& place) {
    const Tokens rest = place.rest().subspan(place.nameEnd() + 1);
    const auto close = size_t(std::ranges::find(rest, ">>>", &Token::text) - rest.begin());
    if (close + 1 >= rest.size())
        return std::nullopt;
    return WrittenLaunch{name, place, itemsOf(rest.first(close)), itemsOf(inside(rest, close + 1))};
}

// cudaLaunchCooperativeKernel((void*)kernel, grid, block, arguments, sharedBytes), after `void* arguments[] = {&a, &b}`
std::optional<WrittenLaunch> runtimeLaunch(const Mention& name) {
    const Tokens body = name.within->body;
    size_t call = name.at;
    while (call > 0 && !body[call].text.starts_with("cudaLaunch") && body[call] != ";")
        --call;
    const std::vector<Tokens> items =
        body[call].text.starts_with("cudaLaunch") ? itemsOf(inside(body, call + 1)) : std::vector<Tokens>();
    if (items.size() < 4 || items[3].empty() ||
        !isOneOf(body[call].text, "cudaLaunchKernel cudaLaunchCooperativeKernel"))
        return std::nullopt;
    WrittenLaunch launch{name, name, {items[1], items[2]}};
    if (items.size() > 4)
        launch.configuration.push_back(items[4]);
    for (size_t at = 0; at + 1 < call; ++at)
        if (body[at] == items[3].back().text && body[at + 1] == "[")
            if (const size_t open = closingBracket(body, at + 1) + 2; open < call && body[open] == "{")
                launch.arguments = itemsOf(inside(body, open));
    return launch;
}

std::optional<WrittenLaunch> launchAt(const Mention& name) {
    if (name.isFollowedBy("<<<"))
        return bracketLaunch(name, name);
    const Tokens body = name.within->body;
    if (name.at < 2 || body[name.at - 1] != "=")
        return runtimeLaunch(name);
    for (size_t at = name.at; at + 1 < body.size(); ++at) // auto kernel = name<64>; kernel<<<...
        if (body[at] == body[name.at - 2].text && body[at + 1] == "<<<")
            return bracketLaunch(name, {name.within, at});
    return std::nullopt;
}

std::string deducedType(const Parameter& templateParameter, const LaunchValues& values) {
    for (const LaunchValues::Given& argument : values.arguments)
        if (const Tokens type = argument.parameter.type;
            containsToken(type, templateParameter.name) && !containsToken(type, "<") && !argument.value.type.empty())
            return argument.value.type;
    return {};
}

std::optional<LaunchSite> follow(const Program& program, const Function& kernel, const WrittenLaunch& written) {
    Reading reading{program};
    std::deque<Frame> frames;
    Tokens call;
    for (const Mention& step : pathTo(program, written.place)) {
        Frame* caller = frames.empty() ? nullptr : &frames.back();
        frames.emplace_back(reading).enter(*step.within, caller, call);
        if (!frames.back().runTo(step.within->body, step.rest().data()))
            return std::nullopt;
        call = step.rest();
    }
    if (written.configuration.size() < 2)
        return std::nullopt;
    Frame& frame = frames.back();
    LaunchValues values{.grid = extentOf({frame.evaluate(written.configuration[0])}),
                        .block = extentOf({frame.evaluate(written.configuration[1])}),
                        .sharedBytes =
                            written.configuration.size() > 2 ? frame.evaluate(written.configuration[2]) : Value::of(0)};
    const std::vector<Parameter> parameters = parametersIn(kernel.parameters);
    if (written.arguments.size() > parameters.size())
        return std::nullopt;
    for (size_t index = 0; index < parameters.size(); ++index) {
        const Tokens given =
            index < written.arguments.size() ? written.arguments[index] : parameters[index].initializer;
        values.arguments.push_back({parameters[index], frame.evaluate(given)});
    }
    const std::vector<Parameter> templateParameters = parametersIn(kernel.templateParameters);
    const size_t nameEnd = written.name.nameEnd();
    const std::vector<Tokens> given = itemsOf(nameEnd > 3 ? written.name.rest().subspan(2, nameEnd - 3) : Tokens());
    for (size_t index = 0; index < templateParameters.size(); ++index) {
        if (index >= given.size()) {
            values.templateArguments.push_back(
                {.parameter = templateParameters[index], .text = deducedType(templateParameters[index], values)});
            continue;
        }
        const Tokens type = templateParameters[index].type;
        const bool isNumber = isIntegral(type);
        values.templateArguments.push_back({.parameter = templateParameters[index],
                                            .value = isNumber ? frame.evaluate(given[index]) : Value(),
                                            .text = isNumber ? "" : frame.typeIn(given[index])});
    }
    LaunchSite site = siteOf(values, reading.knowledge);
    site.location =
        program.source().translation.locationAt(*written.place.within->file, written.place.rest()[0].offset);
    return site;
}

// Lower is better.
double awkwardnessOf(const LaunchSite& site) {
    constexpr double usualThreads = 256;
    constexpr double perUnknown = 8;
    Numbers numbers;
    for (const LaunchSite::Size& size : site.sizes)
        if (size.stated)
            numbers[size.name] = *size.stated;
    double awkwardness = perUnknown * double(int(site.grid.empty()) + int(site.block.empty()) +
                                             std::ranges::count(site.templateArguments, ""));
    for (const Formula& condition : site.conditions)
        awkwardness += condition.valueFor(numbers) == 0.0 ? perUnknown : 0;
    const double threads =
        site.block.empty() ? usualThreads : productOf(site.block).valueFor(numbers).value_or(usualThreads);
    return awkwardness + std::fabs(std::log2(std::max(threads, 1.0) / usualThreads));
}
} // namespace

std::optional<LaunchSite> readLaunch(const Program& program, std::string_view kernel) {
    const Function* function = program.functionNamed(kernel, true);
    std::optional<LaunchSite> best;
    size_t launches = 0;
    for (const Mention& mention : mentionsOf(program, kernel)) {
        const std::optional<WrittenLaunch> written = function ? launchAt(mention) : std::nullopt;
        if (!written || ++launches > mostLaunches)
            continue;
        std::optional<LaunchSite> site = follow(program, *function, *written);
        const bool isEmpty = site && (productOf(site->grid).is(0) || productOf(site->block).is(0)); // so it was misread
        if (site && !isEmpty && (!best || awkwardnessOf(*site) < awkwardnessOf(*best)))
            best = std::move(site);
    }
    return best;
}

std::vector<Formula> templateConditions(const Program& program, std::string_view kernel) {
    const Function* function = program.functionNamed(kernel, true);
    if (!function)
        return {};
    Reading reading{program};
    Frame frame(reading);
    std::set<std::string> parameters;
    for (const Parameter& parameter : parametersIn(function->templateParameters))
        frame.bind(parameter.name, Value::named(*parameters.emplace(parameter.name).first));
    frame.runTo(function->body, nullptr);
    std::map<std::string, Formula> stated;
    for (const auto& [name, origin] : reading.knowledge.origins)
        if (origin.stated)
            stated[name] = Formula::of(*origin.stated);
    std::vector<Formula> conditions;
    for (const Formula& condition : reading.knowledge.conditions)
        if (std::ranges::includes(parameters, condition.with(stated).names()))
            conditions.push_back(condition.with(stated));
    return conditions;
}
} // namespace wb::host
