// The runtime's calls that build, change and launch graphs. An instance is a copy of its graph.
#include "core/program/Allocations.h"
#include "core/program/Arrays.h"
#include "core/program/Launcher.h"

using namespace wb;
using namespace wb::program;

namespace {
using Work = tl::expected<Operation, cudaError_t>;

template <typename Handle>
Graph& graphOf(Handle handle) {
    return *reinterpret_cast<Graph*>(handle);
}

GraphNode& nodeOf(cudaGraphNode_t handle) {
    return *reinterpret_cast<GraphNode*>(handle);
}

cudaGraphNode_t handleOf(GraphNode& node) {
    return reinterpret_cast<cudaGraphNode_t>(&node);
}

cudaError_t failNull(const Call& call) {
    return call.fail(cudaErrorInvalidValue, fmt::format("{} was given no graph or node.", call.name()));
}

Graph* copyOf(const Graph& graph) {
    auto* copy = new Graph(graph);
    std::map<const GraphNode*, GraphNode*> copies;
    for (auto twin = copy->nodes.begin(); const GraphNode& node : graph.nodes) {
        twin->original = &node;
        twin->lane = 0;
        copies[&node] = &*twin++;
    }
    for (GraphNode& node : copy->nodes)
        for (GraphNode*& dependency : node.dependencies)
            dependency = copies.at(dependency);
    return copy;
}

template <typename Handle>
GraphNode* twinIn(Handle copy, cudaGraphNode_t original) {
    if (!copy)
        return nullptr;
    const auto found = std::ranges::find(graphOf(copy).nodes, &nodeOf(original), &GraphNode::original);
    return found != graphOf(copy).nodes.end() ? &*found : nullptr;
}

/// Where a new node goes.
struct Place {
    cudaGraphNode_t* node = nullptr;
    cudaGraph_t graph = nullptr;
    const cudaGraphNode_t* dependencies = nullptr;
    size_t count = 0;
};

cudaError_t add(const Call& call, const Place& place, cudaGraphNodeType type, Work work) {
    if (!place.graph)
        return failNull(call);
    if (!work)
        return work.error();
    GraphNode& node = graphOf(place.graph).nodes.emplace_back(GraphNode{.type = type, .operation = std::move(*work)});
    for (cudaGraphNode_t dependency : std::span(place.dependencies, place.count))
        node.dependencies.push_back(&nodeOf(dependency));
    *place.node = handleOf(node);
    return cudaSuccess;
}

cudaError_t change(const Call& call, GraphNode* node, Work work) {
    if (!node)
        return failNull(call);
    if (!work)
        return work.error();
    node->operation = std::move(*work);
    return cudaSuccess;
}

Work workOf(const Call& call, const cudaKernelNodeParams& kernel) {
    return operationOf(call, LaunchOrder{.stub = kernel.func,
                                         .grid = kernel.gridDim,
                                         .block = kernel.blockDim,
                                         .sharedBytes = kernel.sharedMemBytes,
                                         .arguments = kernel.kernelParams});
}

Work workOf(const Call& call, const cudaMemsetParams& fill) {
    return operationOf(call, Transfer{.to = {fill.dst, fill.height > 1 ? fill.pitch : 0},
                                      .extent = {fill.width * fill.elementSize, fill.height, 1},
                                      .value = fill.value,
                                      .valueBytes = fill.elementSize});
}

Work workOf(const cudaHostNodeParams& host) {
    return Operation{.subject = "the host function",
                     .perform = [host](std::vector<Touch>&) { host.fn(host.userData); },
                     .runsOnHost = true};
}

cudaError_t list(const std::vector<GraphNode*>& nodes, cudaGraphNode_t* handles, size_t* count) {
    for (size_t index = 0; handles && index < *count; ++index)
        handles[index] = index < nodes.size() ? handleOf(*nodes[index]) : nullptr;
    *count = handles ? std::min(*count, nodes.size()) : nodes.size();
    return cudaSuccess;
}

template <typename Predicate>
cudaError_t listWhere(const Call& call, cudaGraph_t graph, cudaGraphNode_t* handles, size_t* count, Predicate holds) {
    if (!graph)
        return failNull(call);
    std::vector<GraphNode*> nodes;
    for (GraphNode& node : graphOf(graph).nodes)
        if (holds(node))
            nodes.push_back(&node);
    return list(nodes, handles, count);
}
} // namespace

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned /*flags*/) {
    *graph = reinterpret_cast<cudaGraph_t>(new Graph);
    return cudaSuccess;
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
    const Call call;
    if (!graph)
        return failNull(call);
    *clone = reinterpret_cast<cudaGraph_t>(copyOf(graphOf(graph)));
    return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    delete reinterpret_cast<Graph*>(graph);
    return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* instance, cudaGraph_t graph, unsigned long long /*flags*/) {
    return cudaGraphClone(reinterpret_cast<cudaGraph_t*>(instance), graph);
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* instance, cudaGraph_t graph, unsigned long long flags) {
    return cudaGraphInstantiate(instance, graph, flags);
}
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t instance) {
    return cudaGraphDestroy(reinterpret_cast<cudaGraph_t>(instance));
}
cudaError_t cudaGraphUpload(cudaGraphExec_t /*instance*/, cudaStream_t /*stream*/) {
    return Call()->status();
}
cudaError_t cudaDeviceGraphMemTrim(int /*device*/) {
    return Call()->status();
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t instance, cudaStream_t handle) {
    const Call call;
    Stream* stream = call->streams.find(call.meant(handle));
    if (!stream || !instance)
        return stream ? failNull(call) : call.failHandle();
    if (stream->capture.graph)
        call.needsGpu("the capture of a graph's launch");
    call->streams.launch(*stream, graphOf(instance));
    return call->status();
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t instance, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* result) {
    const Call call;
    if (!instance || !graph)
        return failNull(call);
    std::list<GraphNode>& nodes = graphOf(instance).nodes;
    const auto shapeOf = [](const GraphNode& node) { return std::pair(node.type, node.dependencies.size()); };
    const bool fits = std::ranges::equal(nodes, graphOf(graph).nodes, {}, shapeOf, shapeOf);
    *result = {.result = fits ? cudaGraphExecUpdateSuccess : cudaGraphExecUpdateErrorTopologyChanged};
    if (!fits)
        return call.fail(cudaErrorGraphExecUpdateFailure, "The graph has another shape than the instance.");
    for (auto twin = nodes.begin(); const GraphNode& node : graphOf(graph).nodes)
        (twin++)->operation = node.operation;
    return cudaSuccess;
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                                   const cudaKernelNodeParams* kernel) {
    const Call call;
    return add(call, {node, graph, after, count}, cudaGraphNodeTypeKernel, workOf(call, *kernel));
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                                   const cudaMemcpy3DParms* copy) {
    const Call call;
    return add(call, {node, graph, after, count}, cudaGraphNodeTypeMemcpy, operationOf(call, transferOf(*copy)));
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                     size_t count, void* to, const void* from, size_t bytes, cudaMemcpyKind direction) {
    const Call call;
    return add(
        call, {node, graph, after, count}, cudaGraphNodeTypeMemcpy,
        operationOf(call, Transfer{.to = {to}, .from = Rows{from}, .extent = {bytes, 1, 1}, .direction = direction}));
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                                   const cudaMemsetParams* fill) {
    const Call call;
    return add(call, {node, graph, after, count}, cudaGraphNodeTypeMemset, workOf(call, *fill));
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                                 const cudaHostNodeParams* host) {
    return add(Call(), {node, graph, after, count}, cudaGraphNodeTypeHost, workOf(*host));
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                  size_t count) {
    return add(Call(), {node, graph, after, count}, cudaGraphNodeTypeEmpty, {});
}

// The child's nodes run in order, as one operation.
cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                       size_t count, cudaGraph_t child) {
    const Call call;
    if (!child)
        return failNull(call);
    const auto perform = [copy = std::shared_ptr<Graph>(copyOf(graphOf(child)))](std::vector<Touch>& touches) {
        for (const GraphNode* inner : copy->inOrder())
            if (inner->operation.perform)
                inner->operation.perform(touches);
    };
    return add(call, {node, graph, after, count}, cudaGraphNodeTypeGraph,
               Operation{.subject = "the child graph", .location = call.location(), .perform = perform});
}

// The memory stays from now on, and so has the same address at each launch.
cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                     size_t count, cudaMemAllocNodeParams* wish) {
    const Call call;
    Block* block = allocateSimulated(call, wish->bytesize, Residence::Device);
    if (!block)
        return cudaErrorMemoryAllocation;
    block->isOfGraph = true;
    wish->dptr = reinterpret_cast<void*>(block->address);
    return add(call, {node, graph, after, count}, cudaGraphNodeTypeMemAlloc, {});
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                    size_t count, void* /*pointer*/) {
    return add(Call(), {node, graph, after, count}, cudaGraphNodeTypeMemFree, {});
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t /*graph*/, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                     const cudaGraphEdgeData* edges, size_t count) {
    const Call call;
    if (call->request.program.cudaVersion < 13000) // it has no edges there
        count = reinterpret_cast<size_t>(edges);
    for (size_t index = 0; index < count; ++index)
        nodeOf(to[index]).dependencies.push_back(&nodeOf(from[index]));
    return cudaSuccess;
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* kernel) {
    const Call call;
    return change(call, reinterpret_cast<GraphNode*>(node), workOf(call, *kernel));
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t instance, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* kernel) {
    const Call call;
    return change(call, twinIn(instance, node), workOf(call, *kernel));
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t instance, cudaGraphNode_t node,
                                             const cudaMemcpy3DParms* copy) {
    const Call call;
    return change(call, twinIn(instance, node), operationOf(call, transferOf(*copy)));
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t instance, cudaGraphNode_t node,
                                             const cudaMemsetParams* fill) {
    const Call call;
    return change(call, twinIn(instance, node), workOf(call, *fill));
}

cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t instance, cudaGraphNode_t node,
                                           const cudaHostNodeParams* host) {
    return change(Call(), twinIn(instance, node), workOf(*host));
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t instance, cudaGraphNode_t node, unsigned isEnabled) {
    const Call call;
    GraphNode* twin = twinIn(instance, node);
    if (!twin)
        return failNull(call);
    twin->isEnabled = isEnabled != 0;
    return cudaSuccess;
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* found, cudaGraphNode_t node, cudaGraph_t clone) {
    *found = reinterpret_cast<cudaGraphNode_t>(twinIn(clone, node));
    return *found ? cudaSuccess : failNull(Call());
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
    *type = nodeOf(node).type;
    return cudaSuccess;
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
    return listWhere(Call(), graph, nodes, count, [](const GraphNode&) { return true; });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
    return listWhere(Call(), graph, nodes, count, [](const GraphNode& node) { return node.dependencies.empty(); });
}
