/* direct3d.exe [FRAMES]: a Direct3D 11 program for Wine, which draws three triangles in each frame,
 * one at a time, for ever if no number is given. The test that runs it builds it. */
#ifdef _WIN32
#define COBJMACROS
#define INITGUID
#include <d3d11.h>
#include <d3dcompiler.h>
#include <stdio.h>
#include <stdlib.h>

#define SIDE 64
#define TRIANGLES 3

static const char shaders[] = "float4 place(float4 at : POSITION) : SV_POSITION { return at; }"
                              "float4 paint() : SV_TARGET { return float4(1, 0.5, 0, 1); }";

static void check(HRESULT result, const char *step)
{
    if (FAILED(result)) {
        fprintf(stderr, "Cannot %s: %#lx\n", step, result);
        exit(1);
    }
}

static ID3DBlob *compile(const char *entry, const char *profile)
{
    ID3DBlob *code = NULL;
    check(D3DCompile(shaders, sizeof shaders - 1, NULL, NULL, NULL, entry, profile, 0, 0, &code,
                     NULL),
          "compile a shader");
    return code;
}

#define CODE(blob) ID3D10Blob_GetBufferPointer(blob), ID3D10Blob_GetBufferSize(blob)

static void set_pipeline(ID3D11Device *device, ID3D11DeviceContext *context)
{
    static const float corners[TRIANGLES * 3][2] = {
        {-1, -1}, {-1, 0}, {0, -1}, {0, 0}, {0, 1}, {1, 0}, {-1, 0}, {-1, 1}, {0, 0},
    };
    static const D3D11_BUFFER_DESC storage = {sizeof corners, D3D11_USAGE_IMMUTABLE,
                                              D3D11_BIND_VERTEX_BUFFER};
    static const D3D11_SUBRESOURCE_DATA contents = {corners};
    static const D3D11_INPUT_ELEMENT_DESC input = {"POSITION", 0, DXGI_FORMAT_R32G32_FLOAT};
    static const D3D11_VIEWPORT viewport = {0, 0, SIDE, SIDE, 0, 1};
    static const UINT stride = sizeof *corners, offset = 0;

    ID3DBlob *place = compile("place", "vs_4_0"), *paint = compile("paint", "ps_4_0");
    ID3D11VertexShader *vertex_shader;
    ID3D11PixelShader *pixel_shader;
    ID3D11InputLayout *layout;
    ID3D11Buffer *buffer;
    check(device->lpVtbl->CreateVertexShader(device, CODE(place), NULL, &vertex_shader) |
              device->lpVtbl->CreatePixelShader(device, CODE(paint), NULL, &pixel_shader) |
              device->lpVtbl->CreateInputLayout(device, &input, 1, CODE(place), &layout) |
              ID3D11Device_CreateBuffer(device, &storage, &contents, &buffer),
          "make the pipeline");
    ID3D11DeviceContext_IASetInputLayout(context, layout);
    ID3D11DeviceContext_IASetVertexBuffers(context, 0, 1, &buffer, &stride, &offset);
    ID3D11DeviceContext_IASetPrimitiveTopology(context, D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    ID3D11DeviceContext_VSSetShader(context, vertex_shader, NULL, 0);
    ID3D11DeviceContext_PSSetShader(context, pixel_shader, NULL, 0);
    ID3D11DeviceContext_RSSetViewports(context, 1, &viewport);
}

int main(int argc, char **argv)
{
    const DXGI_SWAP_CHAIN_DESC screen = {
        .BufferDesc = {SIDE, SIDE, .Format = DXGI_FORMAT_R8G8B8A8_UNORM},
        .SampleDesc.Count = 1,
        .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
        .BufferCount = 1,
        .OutputWindow = CreateWindowA("static", "direct3d", WS_POPUP | WS_VISIBLE, 0, 0, SIDE, SIDE,
                                      NULL, NULL, NULL, NULL),
        .Windowed = TRUE,
    };
    IDXGISwapChain *chain;
    ID3D11Device *device;
    ID3D11DeviceContext *context;
    ID3D11Resource *picture;
    ID3D11RenderTargetView *target;
    check(D3D11CreateDeviceAndSwapChain(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, 0, NULL, 0,
                                        D3D11_SDK_VERSION, &screen, &chain, &device, NULL,
                                        &context),
          "open a device");
    check(IDXGISwapChain_GetBuffer(chain, 0, &IID_ID3D11Resource, (void **)&picture),
          "get a picture");
    check(ID3D11Device_CreateRenderTargetView(device, picture, NULL, &target), "make a target");
    set_pipeline(device, context);

    for (int frame = 0; argc < 2 || frame < atoi(argv[1]); frame++) {
        ID3D11DeviceContext_OMSetRenderTargets(context, 1, &target, NULL);
        for (int i = 0; i < TRIANGLES; i++)
            ID3D11DeviceContext_Draw(context, 3, 3 * i);
        check(IDXGISwapChain_Present(chain, 0, 0), "present");
        Sleep(10);
    }
    /* This waits for Wine's own thread, which does the Vulkan work. */
    ID3D11DeviceContext_ClearState(context);
    ID3D11RenderTargetView_Release(target);
    ID3D11Resource_Release(picture);
    IDXGISwapChain_Release(chain);
    return 0;
}
#endif
