using System.Runtime.InteropServices;

namespace Reckon
{
    /// <summary>How a correction to the player's own position is hidden.</summary>
    public enum Smoothing : uint { Snap, Decay, Blend }

    public enum SendPolicy : uint { AsConfigured, Bounded, Fixed, Paper }

    /// <summary>Switches that may change at any time. Get them from the client, change some, and set them.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct ClientOptions
    {
        internal static readonly uint NativeSize = (uint)Marshal.SizeOf<ClientOptions>();

        internal uint size;
        private uint prediction;
        private uint reconciliation;
        private uint interpolation;
        public Smoothing Smoothing;
        public SendPolicy SendPolicy;

        public bool Prediction { get => prediction != 0; set => prediction = value ? 1u : 0u; }
        public bool Reconciliation { get => reconciliation != 0; set => reconciliation = value ? 1u : 0u; }
        public bool Interpolation { get => interpolation != 0; set => interpolation = value ? 1u : 0u; }
    }
}
