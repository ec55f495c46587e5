using System.Runtime.InteropServices;

namespace Reckon
{
    [StructLayout(LayoutKind.Sequential)]
    public struct LinkStatistics
    {
        internal static readonly LinkStatistics Blank =
            new LinkStatistics { size = (uint)Marshal.SizeOf<LinkStatistics>() };

        internal uint size;
        /// <summary>How often reconciliation has moved the player by more than a centimetre.</summary>
        public uint Corrections;
        public float RttSeconds;
        public float JitterSeconds;
        /// <summary>A share of about the last hundred packets.</summary>
        public float LossUp;
        public float LossDown;
        /// <summary>Between the last two frames that sent anything.</summary>
        public float SendIntervalSeconds;
        /// <summary>How far behind the zone's clock the others are drawn.</summary>
        public float ViewDelaySeconds;
        public ulong PacketsSent;
        public ulong PacketsReceived;
        public ulong BytesSent;
        public ulong BytesReceived;
    }
}
